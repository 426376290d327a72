import assert from "node:assert/strict";
import { test } from "node:test";
import { ranked } from "../../src/results/ranking.ts";

test("the floor and equal scores tie, and a row with no score has no rank even at the floor", () => {
  const rows = [
    [null, true],
    [0.3, false],
    [0.02, true],
    [0.2, false],
    [0.01, true],
    [0.2, false],
    [null, false],
  ];
  assert.deepEqual(
    ranked(rows.map(([score, atFloor]) => ({ score, atFloor }))).map(({ score, rank, tied }) => [
      score,
      rank,
      tied,
    ]),
    [
      [0.01, 1, true],
      [0.02, 1, true],
      [0.2, 3, true],
      [0.2, 3, true],
      [0.3, 5, false],
      [null, null, false],
      [null, null, false],
    ],
  );
});

test("neighbours that the draws cannot tell apart are marked, and a wide interval buys no rank", () => {
  const rows = ranked(
    [
      [12, 50],
      [10, 0.3],
      [10.4, 0.3],
      [70, 1],
    ].map(([score, margin]) => ({ score, margin, atFloor: false })),
  );
  assert.deepEqual(
    rows.map(({ score, rank, closeToPrevious }) => [score, rank, closeToPrevious]),
    [
      [10, 1, false],
      [10.4, 2, true],
      [12, 3, true],
      [70, 4, false],
    ],
  );
  assert.deepEqual(
    rows.map(({ closeToBest }) => closeToBest),
    [false, true, true, false],
  );
});

test("a chain of close neighbours does not bring a result close to the best", () => {
  const rows = ranked([10, 10.4, 10.8].map((score) => ({ score, margin: 0.3, atFloor: false })));
  assert.deepEqual(
    rows.map(({ closeToPrevious, closeToBest }) => [closeToPrevious, closeToBest]),
    [
      [false, false],
      [true, true],
      [true, false],
    ],
  );
});
