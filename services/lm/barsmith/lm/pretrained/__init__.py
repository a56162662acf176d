import os

# Read when torch is first imported. By default its threads spin for milliseconds while they wait for each other,
# which makes a step several times slower beside one other busy process.
os.environ.setdefault("GOMP_SPINCOUNT", "3000")
