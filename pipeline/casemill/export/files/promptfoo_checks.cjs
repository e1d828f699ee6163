// Assertions that promptfoo lacks. `config.json` holds the criterion, or the case.
const { execFile } = require('node:child_process');
const { existsSync } = require('node:fs');
const manifest = require('./manifest.json');

const normalised = (text) =>
  text
    .toLowerCase()
    .replace(/[!-/:-@[-`{-~]/g, '')
    .replace(/(?<![\p{L}\p{N}])(a|an|the)(?![\p{L}\p{N}])/gu, ' ')
    .replace(/\s+/g, ' ')
    .trim();

// Python's parser also takes NaN and the infinities.
function parsed(text) {
  try {
    return JSON.parse(text.replace(/"(?:[^"\\]|\\.)*"|NaN|Infinity/g, (token) => (token[0] === '"' ? token : '1e999')));
  } catch {
    return undefined;
  }
}

// As in Python, true equals 1. A null equals nothing.
function sameJson(said, wanted) {
  if (said == null || wanted == null) return false;
  if (typeof said !== 'object' || typeof wanted !== 'object') {
    const [left, right] = [said, wanted].map((value) => (typeof value === 'boolean' ? Number(value) : value));
    return left === right;
  }
  const keys = new Set([...Object.keys(said), ...Object.keys(wanted)]);
  return Array.isArray(said) === Array.isArray(wanted) && [...keys].every((key) => sameJson(said[key], wanted[key]));
}

const GRADERS = {
  Match: (output, ideal) => output.startsWith(ideal),
  Includes: (output, ideal) => output.includes(ideal),
  FuzzyMatch(output, ideal) {
    const [said, wanted] = [output, ideal].map(normalised);
    return said && wanted ? said.includes(wanted) || wanted.includes(said) : said === wanted;
  },
  JsonMatch: (output, ideal) => sameJson(parsed(output), parsed(ideal)),
};

exports.legacy = (output, { config }) => {
  const { grader, ideal = [] } = JSON.parse(config.json);
  const text = typeof output === 'string' ? output : JSON.stringify(output);
  return grader === 'JsonValidator' ? parsed(text) !== undefined : ideal.some((each) => GRADERS[grader](text, each));
};

exports.casemill = (output, { config }) =>
  new Promise((resolve) => {
    const { executable } = manifest.python;
    const python = process.env.PROMPTFOO_PYTHON || (existsSync(executable) ? executable : 'python3');
    const child = execFile(python, ['-P', '-m', 'casemill.export.scoring'], (error, verdict, complaint) => {
      const reason = `could not run: set PROMPTFOO_PYTHON to a Python that has casemill. ${complaint}`;
      resolve(error ? { pass: false, score: 0, reason } : JSON.parse(verdict));
    });
    child.stdin.on('error', () => {}); // The callback above reports it.
    child.stdin.end(JSON.stringify({ case: JSON.parse(config.json), output, manifest }));
  });
