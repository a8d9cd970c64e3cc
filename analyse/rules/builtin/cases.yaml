# The document of every .cases file that has none of its own.
openapi: 3.0.3
info: {title: Cases, version: "1"}
security: [{token: []}]
paths:
  /pets:
    get:
      operationId: listPets
      security: []
      responses:
        200: {description: Pets, content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Pet"}}}}}
    post:
      operationId: addPet
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Pet"}}}}
      responses:
        201: {$ref: "#/components/responses/Pet"}
        400: {description: Refused}
  /pets/{id}:
    parameters: [{name: id, in: path, required: true, schema: {type: integer}}]
    get:
      operationId: getPet
      responses:
        200: {$ref: "#/components/responses/Pet"}
        401: {description: Unknown caller}
        4XX: {description: Refused, content: {"*/*": {}}}
        500: {$ref: "#/components/responses/Pet"}
    put:
      operationId: putPet
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/Pet"}}}}
      responses: {default: {$ref: "#/components/responses/Pet"}}
    patch:
      operationId: patchPet
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/Pet"}}}}
      responses: {default: {$ref: "#/components/responses/Pet"}}
    delete:
      operationId: deletePet
      responses: {204: {description: Deleted}}
  /pets/{id}/toys/{toy}:
    get:
      operationId: getToy
      responses: {200: {description: A toy, content: {text/plain: {schema: {type: string}}, application/json: {}}}}
  /notes/{id}:
    delete:
      operationId: deleteNote
      security: [{}, {token: []}]
      responses: {204: {description: Deleted}}
  /keys:
    get:
      operationId: listKeys
      security: [{key: []}]
      responses:
        200: {description: Keys, content: {application/json: {schema: {$ref: "#/components/schemas/Gone"}}}}
        404: {$ref: "#/components/responses/Gone"}
  /silent:
    get: {operationId: silent, responses: {}}
components:
  securitySchemes:
    token: {type: http, scheme: bearer}
    key: {type: apiKey, in: header, name: X-Key}
  responses:
    Pet: {description: A pet, content: {application/json: {schema: {$ref: "#/components/schemas/Pet"}}}}
  schemas:
    Pet:
      type: object
      required: [name, pin]
      properties:
        id: {type: integer, readOnly: true}
        name: {type: string, maxLength: 8}
        age: {type: integer}
        pin: {type: string, writeOnly: true}
