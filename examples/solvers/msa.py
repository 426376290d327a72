"""A solver for tabench: tabench build city.yaml --solver 'exec:python3 msa.py'

The method of successive averages: after simulation n, one agent in n + 1 takes its best response.
"""

import csv
import json
import random
import sys


def receive():
    return json.loads(sys.stdin.readline())


def send(message):
    print(json.dumps(message), flush=True)


def read_plans(path):
    """The rows of agent, depart and route. The best responses start with these columns too."""
    with open(path, newline="", encoding="utf-8") as file:
        return [row[:3] for row in csv.reader(file)][1:]


def write_plans(plans):
    with open("plans.csv", "w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([["agent", "depart", "route"], *plans])
    return "plans.csv"


task = receive()
# With the task's seed, a second run asks for the same simulations, and finds them in the cache.
lots = random.Random(task["seed"])
plans = read_plans(task["start"])
for n in range(1, task["budget"] + 1):
    send({"simulate": write_plans(plans), "best_responses": True})
    reply = receive()
    if None not in (reply["gap"], task["max_gap"]) and reply["gap"] <= task["max_gap"] / 2:
        break
    best = read_plans(reply["best_responses"])
    plans = [new if lots.random() < 1 / (n + 1) else old for old, new in zip(plans, best)]
send({"plans": write_plans(plans)})
