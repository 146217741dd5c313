// Plays the traffic that `grind export k6` wrote beside this file. Nothing is generated here: each line of
// deliveries.jsonl is one write and the reads that follow it.
//
//   k6 run script.js                          the URL in plan.json
//   k6 run -e GRIND_URL=http://... script.js  another; a token comes from GRIND_TOKEN
import { check, fail } from 'k6';
import { SharedArray } from 'k6/data';
import execution from 'k6/execution';
import http from 'k6/http';
import { Counter } from 'k6/metrics';

const plan = JSON.parse(open('./plan.json'));
const deliveries = new SharedArray('deliveries', () => open('./deliveries.jsonl').split('\n').filter(Boolean));
const base = (__ENV.GRIND_URL || plan.url).replace(/\/+$/, '');
const token = __ENV.GRIND_TOKEN ? { Authorization: `Bearer ${__ENV.GRIND_TOKEN}` } : {};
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
  const answer = http.get(`${base}/v1/info`, { headers: token, responseType: 'text', tags: { name: 'info' } });
  if (answer.status !== 200) {
    fail(`${base} gave status ${answer.status}: is grind serve running there, and is GRIND_TOKEN set if it needs one?`);
  }
  acknowledged.add(0); // k6 passes a threshold that has no samples
  return { simulation: answer.json('simulation') };
}

export default function (service) {
  const line = deliveries[execution.scenario.iterationInTest];
  if (line === undefined) {
    return; // the last second has room to spare
  }
  for (const request of JSON.parse(line)) {
    const params = { headers: Object.assign({ 'Content-Type': 'application/json' }, token), tags: { name: request.name } };
    if (request.now && service.simulation) {
      params.headers['Grind-Now'] = request.now;
    }
    const url = base + request.path;
    if (request.body === undefined) {
      check(http.get(url, params), { [`${request.name} is answered`]: (answer) => answer.status === 200 });
    } else if (check(http.post(url, JSON.stringify(request.body), params), { [`${request.name} is acknowledged`]: (answer) => answer.status === 204 })) {
      acknowledged.add(1);
    }
  }
}
