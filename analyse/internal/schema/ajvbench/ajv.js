// Reads a job from standard input and prints the microseconds of CPU that one body takes.
// Ajv is handed decoded strings, so it pays nothing for UTF-8.
const Ajv = require("ajv");
const job = JSON.parse(require("fs").readFileSync(0, "utf8"));
const validate = new Ajv({ strict: false, validateFormats: false }).compile(job.schema);

let best = Infinity;
for (let round = 0; round < job.rounds; round++) {
  const start = process.cpuUsage();
  for (let pass = 0; pass < job.passes; pass++) {
    for (const body of job.bodies) {
      if (!validate(JSON.parse(body))) throw new Error(JSON.stringify(validate.errors));
    }
  }
  const used = process.cpuUsage(start);
  best = Math.min(best, used.user + used.system);
}
console.log(String(best / (job.passes * job.bodies.length)));
