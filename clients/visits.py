#!/usr/bin/env python3
"""Prints the events that the client checks query: always the same, and no two at one time."""
import json
import random
from datetime import datetime, timedelta

choices = random.Random(1)
for number in range(600):
    time = datetime(2026, 1, 1) + timedelta(minutes=7 * number)
    print(json.dumps({
        "time": time.isoformat() + "Z",
        "country": choices.choice(["DE", "DE", "DE", "IN", "IN", "US", "BR", None]),
        "device": choices.choice(["phone", "phone", "tablet", "tv"]),
        "user": f"user-{choices.randrange(90)}",
        "age": choices.randrange(18, 70),
        "millis": choices.randrange(1000),
        # Multiples of a quarter add up exactly in any order.
        "revenue": choices.randrange(400) / 4,
    }))
