"""k-means, the nearest-neighbour search, and private tables in shared memory."""

import numpy as np

from tutorial_lib.notebook.diagrams.catalogue import sketched
from tutorial_lib.notebook.diagrams.sketch import (
    BUG,
    FOCUS,
    GLOBAL,
    NEUTRAL,
    REGISTERS,
    SHARED,
    SMALL,
    Area,
    Sketch,
)


@sketched(
    300,
    """k-means on nine points with two centres. First, each point is joined to its nearest centre, and one
    point of the left group is joined to the right centre. Second, each centre moves to the mean of its
    points. When the first step is repeated, that point changes its centre, and the two groups are found.""",
)
def kmeans_steps(sketch: Sketch) -> None:
    points = np.array(
        [(25, 120), (40, 165), (75, 150), (50, 95), (100, 115), (175, 35), (215, 50), (190, 120), (222, 95)]
    )
    first = np.array([(22, 50), (150, 60)])
    labels = np.linalg.norm(points[:, None] - first, axis=2).argmin(axis=1)
    moved = np.array([points[labels == cluster].mean(axis=0) for cluster in (0, 1)])
    relabelled = np.linalg.norm(points[:, None] - moved, axis=2).argmin(axis=1)
    panels = (
        (1, "Assign", "Each point chooses\nits nearest centre.", first, labels),
        (2, "Update", "Each centre moves to\nthe mean of its points.", moved, labels),
        (1, "Assign again", "Some points now choose\nanother centre.", moved, relabelled),
    )
    for panel, (number, heading, words, centres, chosen) in enumerate(panels):
        corner = np.array([16 + 264 * panel, 44])
        area = sketch.outline(Area(corner[0], corner[1], 240, 185), NEUTRAL, width=1)
        sketch.phase((area.x + 11, 22), number, heading)
        sketch.text((area.centre[0], 254), words, size=SMALL + 1)
        for point, label in zip(points + corner, chosen, strict=True):
            if number == 1:
                sketch.line([tuple(point), tuple(centres[label] + corner)])
            sketch.axes.plot(*point, "os"[label], color=GLOBAL.dark, markersize=7, zorder=2)
        for old, centre in zip(first + corner, centres + corner, strict=True):
            sketch.axes.plot(*centre, "X", color=FOCUS.dark, markersize=11, zorder=2)
            if number == 2:
                sketch.axes.plot(*old, "X", color=FOCUS.strong, markersize=11, zorder=0)
                sketch.arrow(tuple(old), tuple(old + 0.88 * (centre - old)), FOCUS)
    sketch.text(
        (400, 288), "Crosses are centres. Circles and squares are the points of the two clusters.", size=SMALL
    )


@sketched(
    330,
    """A tiled search. The references are in global memory, in three tiles. The block copies one tile to
    shared memory. Then a warp's lanes read the same reference from that tile at the same time. Each thread
    compares it with its own query, which stays in registers with the least distance so far and its index.""",
)
def search_through_tiles(sketch: Sketch) -> None:
    references = sketch.cells(
        (290, 36),
        1,
        12,
        (40, 32),
        GLOBAL,
        fill=lambda _, c: GLOBAL.strong if 4 <= c < 8 else None,
        words=lambda _, c: f"r{c}",
    )
    sketch.text((530, 20), "the references, in global memory", GLOBAL)
    tile = sketch.cells(
        (450, 126),
        1,
        4,
        (40, 32),
        SHARED,
        fill=lambda _, c: SHARED.strong if c == 1 else None,
        words=lambda _, c: f"r{4 + c}",
    )
    sketch.text((622, 142), "shared memory", SHARED, align="left")
    sketch.arrow(sketch.outline(references.part(0, 4, 1, 4), GLOBAL).bottom, tile.top, GLOBAL)
    for thread in range(4):
        words = f"thread {thread}\nquery {thread}\nleast, index"
        box = sketch.box(Area(290 + 122 * thread, 226, 114, 72), REGISTERS, words, size=SMALL + 1)
        sketch.arrow(tile.part(0, 1).bottom, box.top, SHARED)
    sketch.text((530, 314), "each thread's registers", REGISTERS)
    phases = (
        (84, "Load a tile", "The threads share the work."),
        (176, "Search the tile", "A warp's lanes read the same\nreference at the same time."),
        (268, "Go on to the next tile", "The best so far is kept."),
    )
    for number, (y, heading, words) in enumerate(phases, 1):
        sketch.phase((27, y), number, heading)
        sketch.text((45, y + 24 + 8 * words.count("\n")), words, size=SMALL + 1, align="left")


@sketched(
    320,
    """Counting 18 labels in three clusters, with three blocks. Each block first counts its own six labels
    in a private table in shared memory. It then adds that table to the one in global memory, which ends
    with the counts 7, 5 and 6.""",
)
def private_cluster_tables(sketch: Sketch) -> None:
    def row(x: float, y: float, values: list[int], width: float, shared: bool) -> Area:
        colour = SHARED if shared else GLOBAL
        corner = (x - width * len(values) / 2, y)
        return sketch.cells(
            corner, 1, len(values), (width, 32), colour, words=lambda _, c: values[c], size=14
        )

    shares = ([0, 2, 0, 1, 0, 2], [1, 1, 0, 2, 1, 0], [2, 0, 2, 2, 1, 0])
    total = sketch.box(Area(430, 204, 180, 26), GLOBAL, "add the whole tables")
    result = row(520, 254, list(np.bincount(np.ravel(shares))), 50, shared=False)
    sketch.arrow(total.bottom, result.top, GLOBAL)
    for block, labels in enumerate(shares):
        x = 340 + 180 * block
        sketch.title((x, 20), f"block {block}", align="center")
        table = row(x, 140, list(np.bincount(labels)), 40, shared=True)
        sketch.arrow(row(x, 40, labels, 27, shared=False).bottom, table.top, SHARED, width=4)
        sketch.arrow(table.bottom, total.at(0.1 + 0.4 * block, 0), GLOBAL)
    sketch.text((520, 302), "the counts of clusters 0, 1 and 2, in global memory", GLOBAL)
    sketch.text((16, 56), "the points' labels", GLOBAL, align="left")
    sketch.text((16, 156), "private tables, in shared memory", SHARED, align="left")
    for number, y, heading, words in (
        (1, 94, "Count", "one atomic for each point"),
        (2, 206, "Merge", "one atomic for each table entry"),
    ):
        sketch.phase((27, y), number, heading)
        sketch.text((45, y + 22), words, size=SMALL + 1, align="left")


@sketched(
    290,
    """Dynamic shared memory for 12 clusters is one area of 340 bytes. With two extern declarations, both
    arrays begin at byte 0 and overlap. With one declaration and a pointer, the 36 sums take bytes 0 to 287,
    and the 13 counts begin at byte 288.""",
)
def dynamic_shared_layout(sketch: Sketch) -> None:
    sketch.title((16, 20), "One declaration and a pointer")
    sums = sketch.box(Area(50, 66, 576, 40), SHARED, "own_sums: 36 doubles of 8 bytes", rounded=False)
    counts = sketch.box(Area(626, 66, 104, 40), SHARED, "own_counts", rounded=False, strong=True)
    for x, words in ((sums.x, "byte 0"), (counts.x, "288"), (counts.x + counts.width, "340")):
        sketch.text((x, 52), words, size=SMALL)
    sketch.arrow((counts.x, 132), (counts.x, 106), FOCUS)
    sketch.text((counts.x, 143), "own_sums + 36", FOCUS, code=True, size=SMALL + 1)

    sketch.title((16, 178), "Two extern declarations (a bug)", BUG)
    sketch.box(Area(50, 200, 576, 34), SHARED, "own_sums", rounded=False)
    sketch.box(Area(50, 234, 104, 34), BUG, "own_counts", rounded=False, strong=True)
    sketch.text((166, 253), "Both begin at byte 0, so they overwrite each other.", BUG, align="left")


@sketched(
    230,
    """Five references on an axis of rough distances from one query. A is at 5.0, B at 5.3, and the others at
    5.9, 6.4 and 6.8. Each true distance is within 0.2 of the rough one. The ranges of A and B overlap, so
    either could be the nearest, and both go on the shortlist. The other three are ruled out.""",
)
def shortlist_margin(sketch: Sketch) -> None:
    def x(distance: float) -> float:
        return 60 + 300 * (distance - 4.8)

    sketch.arrow((30, 150), (780, 150))
    sketch.text((780, 210), "rough distance from the query", align="right")
    for place, (name, distance) in enumerate(zip("ABCDE", (5.0, 5.3, 5.9, 6.4, 6.8), strict=True)):
        y = 84 if place == 1 else 114
        sketch.box(Area(x(distance - 0.2), y, 120, 24), FOCUS if place < 2 else NEUTRAL, name)
        sketch.line([(x(distance), y + 24), (x(distance), 156)])
        sketch.text((x(distance), 168), distance)
    sketch.measure(
        Area(x(4.8), 80, 210, 1), "top", "These overlap, so either can\nbe the nearest: the shortlist.", FOCUS
    )
    sketch.measure(
        Area(x(5.7), 80, 390, 1), "top", "These are certainly farther than A,\nso they are ruled out."
    )
    sketch.text((30, 210), "Each true distance is somewhere in its box.", align="left")
