"""RESTgym's unique 5xx, straight from its definition. Reads a body on each line; prints the count and the seconds."""
import sys
import time

bodies = sys.stdin.read().split("\n")
began = time.perf_counter()
buckets = []
for body in bodies:
    words = set(body.split()) or {"500"}
    closest = 0.0
    for first in buckets:
        closest = max(closest, len(words & first) / len(words | first))
    if closest < 0.7:
        buckets.append(words)
print(len(buckets), time.perf_counter() - began)
