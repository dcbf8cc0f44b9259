"""A scripted agent: `agent.py KILOBYTES [stream LOG | silent]`. Its text is generated, in the shape of real turns."""

import json
import os
import random
import sys
import time

DELTAS_A_SECOND, DELTA_SIZE, DELTAS_PER_MARK = 80, 4, 20
WORDS = (
    "the a of to and queue table retry invoice event broker commit worker schema latency because without every "
    "transaction consumer idempotent replica failure index order cost team migration risk should cannot"
)


def markdown(size, seed):
    chance, words = random.Random(seed), WORDS.split()

    def sentence(length):
        shapes = chance.choices(["{}", "**{}**", "`{}`"], [30, 1, 1], k=length)
        return " ".join(shape.format(chance.choice(words)) for shape in shapes).capitalize()

    def code():
        lines = (f"    {chance.choice(words)} = fetch({n}, 'key')  # {chance.choice(words)}" for n in range(10))
        return "```python\ndef handle(event):\n" + "\n".join(lines) + "\n```"

    def table():
        rows = (f"| {sentence(2)} | {sentence(5)} | {number} |" for number in range(5))
        return "| Option | Effect | Days |\n|---|---|---|\n" + "\n".join(rows)

    parts, length = [], 0
    while length < size:
        bullets = "\n".join(f"- {sentence(10)}" for _ in range(4))
        parts += [f"## {sentence(3)}", f"{sentence(50)}.", bullets, chance.choice([code, table])(), f"{sentence(35)}."]
        length += sum(map(len, parts[-5:])) + 10
    return "\n\n".join(parts) + "\n\n"


def stream(log_path, is_marked):
    """Now and then a delta is a numbered mark, and the moment at which it was sent is logged."""
    text, start = markdown(100_000, "stream"), time.monotonic()
    for number in range(len(text) // DELTA_SIZE):
        time.sleep(max(0, start + number / DELTAS_A_SECOND - time.monotonic()))
        delta = text[number * DELTA_SIZE :][:DELTA_SIZE]
        recent = text[: number * DELTA_SIZE].rpartition("\n")[2]
        if is_marked and number % DELTAS_PER_MARK == 0 and recent[:1].isalpha():
            delta = f" Z{number}Z {delta}"
            with open(log_path, "a") as log:  # noqa: PTH123
                print(number, time.monotonic(), file=log)
        print(delta, end="", flush=True)


def main(kilobytes, mode="whole", log_path=""):
    role, round_ = os.environ.get("DEBATE_TURN_ROLE", ""), int(os.environ.get("DEBATE_TURN_ROUND", "1"))
    print(markdown(float(kilobytes) * 1024, f"{role}{round_}") + "PRELOADED\n", flush=True)
    if mode == "stream":
        stream(log_path, role == "architect")
    elif mode == "silent":
        time.sleep(600)
    elif role:
        # The votes keep changing, so the debate neither agrees nor stalls.
        vote = "accept" if role == "architect" and round_ % 2 else "reject"
        print(f"```verdict\n{json.dumps({'position': f'Position in round {round_}', 'vote': vote})}\n```")


if __name__ == "__main__":
    main(*sys.argv[1:])
