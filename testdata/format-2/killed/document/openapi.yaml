openapi: 3.0.3
info:
  title: Toolshed
  version: 1.0.0
  description: Neighbours lend each other tools. This is rejudge's demo API.
  license: {name: Apache-2.0}
servers:
  - url: http://127.0.0.1:8080/v1
security:
  - token: []

paths:
  /tools:
    get:
      operationId: listTools
      summary: Search the tools on offer
      security: []
      parameters:
        - {name: q, in: query, description: Part of the name, schema: {type: string, maxLength: 80}}
        - {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 50, default: 10}}
      responses:
        "200":
          description: The tools that fit, by name
          content:
            application/json:
              schema: {type: array, items: {$ref: "#/components/schemas/Tool"}}
        "400": {$ref: "#/components/responses/Problem"}
    post:
      operationId: createTool
      summary: Offer a tool
      requestBody: {$ref: "#/components/requestBodies/Tool"}
      responses:
        "201": {$ref: "#/components/responses/Tool"}
        "400": {$ref: "#/components/responses/Problem"}
        "401": {$ref: "#/components/responses/Problem"}
        "413": {$ref: "#/components/responses/Problem"}
        "415": {$ref: "#/components/responses/Problem"}

  /tools/{toolId}:
    parameters:
      - $ref: "#/components/parameters/toolId"
    get:
      operationId: getTool
      summary: Read a tool
      security: []
      responses:
        "200": {$ref: "#/components/responses/Tool"}
        "304": {description: The copy named by If-None-Match is current}
        "404": {$ref: "#/components/responses/Problem"}
    put:
      operationId: replaceTool
      summary: Replace one of your tools
      parameters:
        - $ref: "#/components/parameters/ifMatch"
      requestBody: {$ref: "#/components/requestBodies/Tool"}
      responses:
        "200": {$ref: "#/components/responses/Tool"}
        "400": {$ref: "#/components/responses/Problem"}
        "401": {$ref: "#/components/responses/Problem"}
        "403": {$ref: "#/components/responses/Problem"}
        "404": {$ref: "#/components/responses/Problem"}
        "412": {$ref: "#/components/responses/Problem"}
        "413": {$ref: "#/components/responses/Problem"}
        "415": {$ref: "#/components/responses/Problem"}
    patch:
      operationId: updateTool
      summary: Change part of one of your tools
      parameters:
        - $ref: "#/components/parameters/ifMatch"
      requestBody:
        required: true
        content:
          application/merge-patch+json:
            schema: {$ref: "#/components/schemas/ToolPatch"}
      responses:
        "200": {$ref: "#/components/responses/Tool"}
        "400": {$ref: "#/components/responses/Problem"}
        "401": {$ref: "#/components/responses/Problem"}
        "403": {$ref: "#/components/responses/Problem"}
        "404": {$ref: "#/components/responses/Problem"}
        "412": {$ref: "#/components/responses/Problem"}
        "413": {$ref: "#/components/responses/Problem"}
        "415": {$ref: "#/components/responses/Problem"}
    delete:
      operationId: deleteTool
      summary: Withdraw one of your tools
      responses:
        "204": {description: Withdrawn}
        "401": {$ref: "#/components/responses/Problem"}
        "403": {$ref: "#/components/responses/Problem"}
        "404": {$ref: "#/components/responses/Problem"}

  /tools/{toolId}/label:
    get:
      operationId: getToolLabel
      summary: A label to print and stick on the tool
      security: []
      parameters:
        - $ref: "#/components/parameters/toolId"
      responses:
        "200":
          description: The label
          content:
            text/html:
              schema: {type: string}
        "404": {$ref: "#/components/responses/Problem"}

  /loans:
    get:
      operationId: listLoans
      summary: Your first ten loans
      responses:
        "200":
          description: The loans
          content:
            application/json:
              schema: {type: array, items: {$ref: "#/components/schemas/Loan"}}
        "401": {$ref: "#/components/responses/Problem"}
    post:
      operationId: createLoan
      summary: Borrow a tool
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Loan"}
      responses:
        "201": {$ref: "#/components/responses/Loan"}
        "400": {$ref: "#/components/responses/Problem"}
        "401": {$ref: "#/components/responses/Problem"}
        "409": {$ref: "#/components/responses/Problem"}
        "413": {$ref: "#/components/responses/Problem"}
        "415": {$ref: "#/components/responses/Problem"}

  /loans/{loanId}:
    parameters:
      - {name: loanId, in: path, required: true, schema: {type: integer}}
    get:
      operationId: getLoan
      summary: Read one of your loans
      responses:
        "200": {$ref: "#/components/responses/Loan"}
        "304": {description: The copy named by If-None-Match is current}
        "401": {$ref: "#/components/responses/Problem"}
        "404": {$ref: "#/components/responses/Problem"}
    patch:
      operationId: updateLoan
      summary: Extend one of your loans, or change its note
      parameters:
        - $ref: "#/components/parameters/ifMatch"
      requestBody:
        required: true
        content:
          application/merge-patch+json:
            schema: {$ref: "#/components/schemas/LoanPatch"}
      responses:
        "200": {$ref: "#/components/responses/Loan"}
        "400": {$ref: "#/components/responses/Problem"}
        "401": {$ref: "#/components/responses/Problem"}
        "404": {$ref: "#/components/responses/Problem"}
        "412": {$ref: "#/components/responses/Problem"}
        "413": {$ref: "#/components/responses/Problem"}
        "415": {$ref: "#/components/responses/Problem"}
    delete:
      operationId: deleteLoan
      summary: End one of your loans
      responses:
        "204": {description: Ended}
        "401": {$ref: "#/components/responses/Problem"}
        "404": {$ref: "#/components/responses/Problem"}

  /shelves/{shelf}:
    parameters:
      - {name: shelf, in: path, required: true, schema: {type: string}}
    get:
      operationId: getShelf
      summary: Read a shelf of the shed, which all members share
      responses:
        "200": {$ref: "#/components/responses/Shelf"}
        "304": {description: The copy named by If-None-Match is current}
        "401": {$ref: "#/components/responses/Problem"}
        "404": {$ref: "#/components/responses/Problem"}
    put:
      operationId: putShelf
      summary: Put up a shelf, or replace it
      parameters:
        - $ref: "#/components/parameters/ifMatch"
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Shelf"}
      responses:
        "200": {$ref: "#/components/responses/Shelf"}
        "201": {$ref: "#/components/responses/Shelf"}
        "400": {$ref: "#/components/responses/Problem"}
        "401": {$ref: "#/components/responses/Problem"}
        "412": {$ref: "#/components/responses/Problem"}
        "413": {$ref: "#/components/responses/Problem"}
        "415": {$ref: "#/components/responses/Problem"}
    patch:
      operationId: updateShelf
      summary: Change part of a shelf
      parameters:
        - $ref: "#/components/parameters/ifMatch"
      requestBody:
        required: true
        content:
          application/merge-patch+json:
            schema: {$ref: "#/components/schemas/ShelfPatch"}
      responses:
        "200": {$ref: "#/components/responses/Shelf"}
        "400": {$ref: "#/components/responses/Problem"}
        "401": {$ref: "#/components/responses/Problem"}
        "404": {$ref: "#/components/responses/Problem"}
        "412": {$ref: "#/components/responses/Problem"}
        "413": {$ref: "#/components/responses/Problem"}
        "415": {$ref: "#/components/responses/Problem"}
    delete:
      operationId: deleteShelf
      summary: Take a shelf down
      responses:
        "204": {description: Taken down}
        "401": {$ref: "#/components/responses/Problem"}
        "404": {$ref: "#/components/responses/Problem"}

  /members/me:
    get:
      operationId: getProfile
      summary: Read your profile
      responses:
        "200": {$ref: "#/components/responses/Profile"}
        "304": {description: The copy named by If-None-Match is current}
        "401": {$ref: "#/components/responses/Problem"}
    patch:
      operationId: updateProfile
      summary: Change your profile
      parameters:
        - $ref: "#/components/parameters/ifMatch"
      requestBody:
        required: true
        content:
          application/merge-patch+json:
            schema: {$ref: "#/components/schemas/Profile"}
      responses:
        "200": {$ref: "#/components/responses/Profile"}
        "400": {$ref: "#/components/responses/Problem"}
        "401": {$ref: "#/components/responses/Problem"}
        "412": {$ref: "#/components/responses/Problem"}
        "413": {$ref: "#/components/responses/Problem"}
        "415": {$ref: "#/components/responses/Problem"}

  /opening-hours:
    get:
      operationId: getOpeningHours
      summary: When the shed is open
      security: []
      responses:
        "200":
          description: The hours
          content:
            application/json:
              schema:
                type: object
                required: [opens, closes]
                properties:
                  opens: {type: string, pattern: "^\\d\\d:\\d\\d$"}
                  closes: {type: string, pattern: "^\\d\\d:\\d\\d$"}

  /reports/usage:
    get:
      operationId: getUsage
      summary: How much the shed is used; for stewards alone
      parameters:
        - {name: period, in: query, schema: {type: string, enum: [week, month, year], default: week}}
      responses:
        "200":
          description: The figures
          content:
            application/json:
              schema:
                type: object
                required: [tools, loans]
                properties:
                  tools: {type: integer, minimum: 0}
                  loans: {type: integer, minimum: 0}
            text/csv:
              schema: {type: string}
        "400": {$ref: "#/components/responses/Problem"}
        "401": {$ref: "#/components/responses/Problem"}
        "403": {$ref: "#/components/responses/Problem"}
        "406": {$ref: "#/components/responses/Problem"}

components:
  securitySchemes:
    token: {type: http, scheme: bearer}

  parameters:
    toolId: {name: toolId, in: path, required: true, schema: {type: string}}
    ifMatch: {name: If-Match, in: header, schema: {type: string}}

  requestBodies:
    Tool:
      required: true
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Tool"}

  responses:
    Tool:
      description: The tool
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Tool"}
    Loan:
      description: The loan
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Loan"}
    Shelf:
      description: The shelf
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Shelf"}
    Profile:
      description: The profile
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Profile"}
    Problem:
      description: Why the request was refused
      content:
        application/problem+json:
          schema:
            type: object
            required: [status, detail]
            properties:
              status: {type: integer}
              detail: {type: string}

  schemas:
    Tool:
      type: object
      required: [id, owner, verified, name, category]
      properties:
        id: {type: string, readOnly: true}
        owner: {type: string, readOnly: true}
        verified: {type: boolean, readOnly: true, description: A steward has seen it work}
        name: {type: string, minLength: 1, maxLength: 60}
        category: {type: string, enum: [garden, woodwork, cleaning]}
        deposit: {type: integer, minimum: 0, maximum: 500}
        notes: {type: string, minLength: 1, maxLength: 200}
        tags: {type: array, items: {type: string}}
    ToolPatch:
      type: object
      properties:
        verified: {type: boolean, readOnly: true}
        name: {type: string, minLength: 1, maxLength: 60}
        category: {type: string, enum: [garden, woodwork, cleaning]}
        deposit: {type: integer, minimum: 0, maximum: 500, nullable: true}
        notes: {type: string, minLength: 1, maxLength: 200, nullable: true}
        tags: {type: array, items: {type: string}, nullable: true}
    Loan:
      type: object
      required: [id, borrower, toolId, days]
      properties:
        id: {type: integer, readOnly: true}
        borrower: {type: string, readOnly: true}
        toolId: {type: string, minLength: 1, maxLength: 40}
        days: {type: integer, minimum: 1, maximum: 28}
        note: {type: string, minLength: 1, maxLength: 200}
    LoanPatch:
      type: object
      properties:
        days: {type: integer, minimum: 1, maximum: 28}
        note: {type: string, minLength: 1, maxLength: 200, nullable: true}
    Shelf:
      type: object
      required: [label, capacity]
      properties:
        label: {type: string, minLength: 1, maxLength: 60}
        capacity: {type: integer, minimum: 1, maximum: 100}
        note: {type: string, minLength: 1, maxLength: 200}
    ShelfPatch:
      type: object
      properties:
        label: {type: string, minLength: 1, maxLength: 60}
        capacity: {type: integer, minimum: 1, maximum: 100}
        note: {type: string, minLength: 1, maxLength: 200, nullable: true}
    Profile:
      type: object
      properties:
        member: {type: string, readOnly: true}
        street: {type: string, minLength: 1, maxLength: 60, nullable: true}
        doorCode: {type: integer, minimum: 1000, maximum: 9999, nullable: true, writeOnly: true}
