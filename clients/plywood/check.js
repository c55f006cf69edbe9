// Usage: node check.js URL EVENTS
// Henge at URL holds the file EVENTS under ../visits.spec.json. Expected values come from that file.
const assert = require('node:assert/strict');
const { readFileSync } = require('node:fs');
const { test } = require('node:test');
const { $, ply, DruidExternal, External } = require('plywood');
const { druidRequesterFactory } = require('plywood-druid-requester');

const [url, eventsFile] = process.argv.slice(2);
const requester = druidRequesterFactory({ host: new URL(url).host, timeout: 60_000 });
const events = readFileSync(eventsFile, 'utf8').trim().split('\n').map(line => JSON.parse(line));

const introspected = External.fromJS(
  { engine: 'druid', source: 'visits', timeAttribute: '__time', allowEternity: true, allowSelectQueries: true },
  requester,
).introspect();

const visits = $('visits');
const sum = (rows, field) => rows.reduce((total, row) => total + row[field], 0);
const distinct = (rows, field) => new Set(rows.map(row => row[field])).size;

async function compute(expression) {
  return (await expression.compute({ visits: await introspected })).toJS().data;
}

/** Each key with its events. */
function groups(rows, keyOf) {
  const byKey = new Map();
  rows.forEach(row => byKey.set(keyOf(row), [...(byKey.get(keyOf(row)) ?? []), row]));
  return [...byKey];
}

const revenueBy = (rows, keyOf) =>
  groups(rows, keyOf).map(([key, members]) => ({ key, revenue: sum(members, 'revenue') }));
const split = key => visits.split(key, 'key').apply('revenue', '$visits.sum($revenue)');
const highestFirst = (a, b) => b.revenue - a.revenue;
const byKey = (a, b) => a.key - b.key;

test('connects', async () => {
  assert.match(await DruidExternal.getVersion(requester), /^\d+\.\d+\.\d+/);
  assert.ok((await DruidExternal.getSourceList(requester)).includes('visits'));
});

test('tells dimensions from measures', async () => {
  const attributes = (await introspected).attributes;
  assert.deepEqual(
    Object.fromEntries(attributes.map(column => [column.name, [column.type, column.unsplitable]])),
    {
      __time: ['TIME', false],
      country: ['STRING', false],
      device: ['STRING', false],
      user: ['STRING', false],
      age: ['NUMBER', false],
      count: ['NUMBER', true],
      millis: ['NUMBER', true],
      revenue: ['NUMBER', true],
      users_theta: ['NULL', true],
      users_hll: ['NULL', true],
      millis_quantiles: ['NULL', true],
    },
  );
});

test('finds the time range', async () => {
  assert.deepEqual(
    await compute(ply().apply('first', '$visits.min($__time)').apply('last', '$visits.max($__time)')),
    [{ first: new Date(events[0].time), last: new Date(events.at(-1).time) }],
  );
});

test('totals, averages and distinct counts of one day', async () => {
  const day = events.filter(event => event.time.startsWith('2026-01-02'));
  const users = distinct(day, 'user');
  const [totals] = await compute(
    ply()
      .apply('visits', visits.filter($('__time').overlap(new Date('2026-01-02'), new Date('2026-01-03'))))
      .apply('count', '$visits.count()')
      .apply('revenue', '$visits.sum($revenue)')
      .apply('average', '$visits.average($millis)')
      .apply('users', '$visits.countDistinct($user)')
      .apply('theta', '$visits.countDistinct($users_theta)')
      .apply('hll', '$visits.countDistinct($users_hll)'),
  );
  assert.deepEqual(totals, {
    count: day.length,
    revenue: sum(day, 'revenue'),
    average: sum(day, 'millis') / day.length,
    users,
    theta: users,
    hll: users,
  });
});

test('quantiles of a plain column and of a sketch', async () => {
  const [quantiles] = await compute(
    ply()
      .apply('plain', '$visits.quantile($millis, 0.9)')
      .apply('sketched', '$visits.quantile($millis_quantiles, 0.9)'),
  );
  for (const value of [quantiles.plain, quantiles.sketched]) {
    const rank = events.filter(event => event.millis <= value).length / events.length;
    assert.ok(Math.abs(rank - 0.9) < 0.03, `${value} has the rank ${rank}`);
  }
});

test('time series in a zone, whole and with a limit', async () => {
  const [day, offset] = [86_400_000, 19_800_000];
  const midnight = event => Math.floor((Date.parse(event.time) + offset) / day) * day - offset;
  const expected = revenueBy(events, midnight);
  const days = split($('__time').timeBucket('P1D', 'Asia/Kolkata'));
  const starts = rows => rows.map(row => ({ ...row, key: row.key.start.getTime() }));
  assert.deepEqual(starts(await compute(days.sort('$key', 'ascending'))), expected);
  assert.deepEqual(
    starts(await compute(days.sort('$revenue', 'descending').limit(2))),
    expected.sort(highestFirst).slice(0, 2),
  );
});

test('splits by a string, by the hour of day and by a histogram', async () => {
  assert.deepEqual(
    await compute(split('$country').sort('$revenue', 'descending').limit(5)),
    revenueBy(events, event => event.country).sort(highestFirst),
  );
  assert.deepEqual(
    await compute(split($('__time').timePart('HOUR_OF_DAY', 'Etc/UTC')).sort('$key', 'ascending').limit(24)),
    revenueBy(events, event => new Date(event.time).getUTCHours()).sort(byKey),
  );
  const decades = await compute(split($('age').numberBucket(10)).sort('$key', 'ascending').limit(10));
  assert.deepEqual(
    decades.map(row => ({ ...row, key: row.key.start })),
    revenueBy(events, event => event.age - (event.age % 10)).sort(byKey),
  );
});

test('splits by two dimensions, keeping the large groups', async () => {
  const rows = await compute(
    visits
      .split({ country: '$country', device: '$device' })
      .apply('revenue', '$visits.sum($revenue)')
      .filter('$revenue > 2000')
      .sort('$revenue', 'descending'),
  );
  assert.deepEqual(
    rows.map(row => ({ key: `${row.country} ${row.device}`, revenue: row.revenue })),
    revenueBy(events, event => `${event.country} ${event.device}`)
      .filter(group => group.revenue > 2000)
      .sort(highestFirst),
  );
});

for (const [filter, passes] of [
  ['$device == "tv" and $age >= 40', event => event.device === 'tv' && event.age >= 40],
  ['$country.in(["IN", "US"])', event => ['IN', 'US'].includes(event.country)],
  ['$country == null', event => event.country === null],
  ['$device.contains("T", "ignoreCase")', event => event.device.includes('t')],
  ['$user.match("-1.$")', event => /-1.$/.test(event.user)],
  ['$user.length() + $age > 60', event => event.user.length + event.age > 60],
]) {
  test(`filters by ${filter}`, async () => {
    assert.deepEqual(await compute(ply().apply('revenue', `$visits.filter(${filter}).sum($revenue)`)), [
      { revenue: sum(events.filter(passes), 'revenue') },
    ]);
  });
}

test('aggregates a split again, as a subquery', async () => {
  const perUser = visits.split('$user', 'user').apply('spent', '$visits.sum($revenue)');
  assert.deepEqual(await compute(ply().apply('most', perUser.max('$spent'))), [
    { most: Math.max(...revenueBy(events, event => event.user).map(group => group.revenue)) },
  ]);
});

test('reads raw rows', async () => {
  assert.deepEqual(
    await compute(visits.filter('$device == "tv"').select('__time', 'user', 'age').sort('$__time', 'ascending').limit(5)),
    events
      .filter(event => event.device === 'tv')
      .slice(0, 5)
      .map(event => ({ __time: new Date(event.time), user: event.user, age: event.age })),
  );
});
