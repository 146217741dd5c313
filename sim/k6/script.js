// Plays the traffic that `grind export k6` wrote beside this file. Nothing is generated here: each line of
// deliveries.jsonl is one write and the reads that follow it.
//
//   k6 run script.js                          the URL in plan.json
//   k6 run -e GRIND_URL=http://... script.js  another
//
// No secret is in these files. The variables that plan.json lists come from the environment, as does the
// GRIND_TOKEN of a `grind serve`.
import { check, fail } from 'k6';
import { SharedArray } from 'k6/data';
import execution from 'k6/execution';
import http from 'k6/http';
import { Counter } from 'k6/metrics';

const plan = JSON.parse(open('./plan.json'));
const deliveries = new SharedArray('deliveries', () => open('./deliveries.jsonl').split('\n').filter(Boolean));
const base = (__ENV.GRIND_URL || plan.url).replace(/\/+$/, '');
const token = plan.served && __ENV.GRIND_TOKEN ? { Authorization: `Bearer ${__ENV.GRIND_TOKEN}` } : {};
const acknowledged = new Counter('deliveries_acknowledged');

// k6 takes rates as whole numbers, so they are given in deliveries per 100,000 seconds.
const unitSeconds = 100000;
const perUnit = (perSecond) => Math.round(perSecond * unitSeconds);

export const options = {
  scenarios: {
    traffic: {
      // An open model: each delivery starts when it is due, whether or not the earlier ones have been answered.
      executor: 'ramping-arrival-rate',
      timeUnit: `${unitSeconds}s`,
      startRate: perUnit(plan.stages[0].from),
      stages: plan.stages.flatMap((stage) => [
        { duration: '0s', target: perUnit(stage.from) },
        { duration: `${stage.milliseconds}ms`, target: perUnit(stage.to) },
      ]),
      preAllocatedVUs: plan.users,
    },
  },
  maxRedirects: 0, // as in grind, and so that no secret goes to another host
  discardResponseBodies: true,
  summaryTrendStats: ['med', 'p(95)', 'p(99)', 'max'],
  thresholds: {
    checks: ['rate==1'],
    // k6 drops a delivery that finds no free user, which would hide a stall.
    dropped_iterations: ['count==0'],
    // An audit means something only if every delivery was made.
    deliveries_acknowledged: [`count==${plan.deliveries}`],
  },
};

export function setup() {
  acknowledged.add(0); // k6 passes a threshold that has no samples
  const unset = (plan.variables || []).filter((name) => !__ENV[name]);
  if (unset.length > 0) {
    fail(`the requests need these environment variables, which are not set: ${unset.join(', ')}`);
  }
  if (!plan.served) {
    return { simulation: false };
  }
  const answer = http.get(`${base}/v1/info`, { headers: token, responseType: 'text', tags: { name: 'info' } });
  if (answer.status !== 200) {
    fail(`${base} gave status ${answer.status}: is grind serve running there, and is GRIND_TOKEN set if it needs one?`);
  }
  return { simulation: answer.json('simulation') };
}

// A text is a string, or a list of strings with the name of a variable between each two.
function fill(text, escape) {
  return typeof text === 'string' ? text : text.map((part, i) => (i % 2 ? escape(__ENV[part]) : part)).join('');
}

const inJSON = (value) => JSON.stringify(value).slice(1, -1);

// send reports whether the request succeeded.
function send(request, service, outcome) {
  const headers = Object.assign(request.body ? { 'Content-Type': 'application/json' } : {}, token);
  for (const [name, value] of Object.entries(request.headers || {})) {
    headers[name] = fill(value || '', String);
  }
  if (request.now && service.simulation) {
    headers['Grind-Now'] = request.now;
  }
  const others = request.also_accepts || [];
  const params = {
    headers,
    tags: { name: request.name },
    responseCallback: http.expectedStatuses({ min: 200, max: 299 }, ...others),
  };
  const body = request.body ? fill(request.body, inJSON) : null;
  const answer = http.request(request.method, base + fill(request.path, encodeURIComponent), body, params);
  const succeeded = ({ status }) => (status >= 200 && status <= 299) || others.includes(status);
  return check(answer, { [`${request.name} is ${outcome}`]: succeeded });
}

export default function (service) {
  const line = deliveries[execution.scenario.iterationInTest];
  if (line === undefined) {
    return; // the last stage has room to spare
  }
  const { write, reads = [] } = JSON.parse(line);
  if (write.every((request) => send(request, service, 'acknowledged'))) {
    acknowledged.add(1);
  }
  for (const request of reads) {
    send(request, service, 'answered');
  }
}
