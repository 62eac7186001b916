// Validates a mutation report against the published schema, and checks the one link that a schema cannot.

const assert = require('node:assert/strict');
const Ajv = require('ajv');
const schema = require('mutation-testing-report-schema/mutation-testing-report-schema.json');

const report = require(process.argv[2]);
const validate = new Ajv({ strict: false, formats: { uri: true } }).compile(schema);
assert.ok(validate(report), JSON.stringify(validate.errors));
assert.ok(!validate({ ...report, thresholds: {} }));

const tests = Object.values(report.testFiles).flatMap((file) => file.tests.map((test) => test.id));
for (const { killedBy, coveredBy } of Object.values(report.files).flatMap((file) => file.mutants))
  for (const id of [...killedBy, ...coveredBy]) assert.ok(tests.includes(id), `no test is ${id}`);
