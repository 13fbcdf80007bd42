"""Writes pairs of kernels from a seed: a habit that may be slow, and its remedy.

The sizes range from harmless to severe, and some pairs have so much other work that the habit does not matter. Only
a device can say which is which.
"""

import random
import textwrap
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

FLOATS = 1 << 26  # in a buffer
ITEMS = 1 << 24
BUFFERS = "global const float *in, global float *out"
ID = "int id = get_global_id(0);\n"
ME = "int me = get_local_id(0);\n"
BARRIER = "barrier(CLK_LOCAL_MEM_FENCE);\n"


@dataclass
class Pair:
    """The bodies of two kernels. `WORK` stands for arithmetic on the float `v`, and `n` is the range's width."""

    before: str
    after: str
    size: list[int]
    group: list[int] = field(default_factory=lambda: [256])
    buffers: str = BUFFERS
    prelude: str = ""
    size_after: list[int] | None = None

    def text(self, work: int) -> str:
        def kernel(name: str, body: str, size: list[int]) -> str:
            body = body.replace("WORK\n", arithmetic(work, 0))
            return (f"// cllint: launch global = {size}, local = {self.group}, arguments = {{ n = {self.size[0]} }}\n"
                    f"kernel void {name}({self.buffers}, int n) {{\n{textwrap.indent(body, '    ')}}}\n")

        after = kernel("after", self.after, self.size_after or self.size)
        return f"{self.prelude}{kernel('before', self.before, self.size)}\n{after}"


def arithmetic(steps: int, variant: int) -> str:
    """Variants differ in their operations, so that a compiler cannot merge two paths."""
    step = ["v * 0.75f + 0.5f", "v * v * 0.001f", "fabs(v - 3.0f) * 0.5f", "fmin(v * 1.5f, 9.0f)"][variant % 4]
    if steps <= 2:
        return f"v = {step};\n" * steps
    return f"for (int s = 0; s < {steps}; s++) v = {step};\n"


def both(template: str, before: str, after: str) -> tuple[str, str]:
    return template.replace("@", before), template.replace("@", after)


def swapped_ids(dice: random.Random) -> Pair:
    value = dice.choice(["in[y * n + x]", "in[y * n + x] + out[y * n + x]",
                         "in[y * n + x] + in[y * n + min(x + 1, n - 1)] + in[min(y + 1, n - 1) * n + x]"])
    body = f"@\nif (x >= n || y >= n) return;\nfloat v = {value};\nWORK\nout[y * n + x] = v;\n"
    ids = ("int y = get_global_id(0), x = get_global_id(1);", "int x = get_global_id(0), y = get_global_id(1);")
    return Pair(*both(body, *ids), [4096, 4096], dice.choice([[32, 8], [16, 16], [8, 32], [64, 4], [256, 1], [4, 64]]))


def chunks(dice: random.Random) -> Pair:
    length = dice.choice([2, 3, 4, 8, 16, 32, 64, 256])
    loop = f"for (int i = 0; i < {length}; i++)"
    body = dice.choice([f"float v = 0.0f;\n{loop} v += in[@];\nWORK\nout[id] = v;\n",
                        f"float v = in[id];\nWORK\n{loop} out[@] = v + i;\n"])
    return Pair(*both(ID + body, f"id * {length} + i", "i * n + id"), [FLOATS // length // 256 * 256])


def records(dice: random.Random) -> Pair:
    count = dice.choice([2, 3, 4, 8, 16])
    used, is_read = range(dice.choice([1, 1, 2, count])), dice.random() < 0.6

    def body(place: Callable[[int], str]) -> str:
        if is_read:
            return f"{ID}float v = {' + '.join(f'in[{place(it)}]' for it in used)};\nWORK\nout[id] = v;\n"
        return f"{ID}float v = in[id];\nWORK\n" + "".join(f"out[{place(it)}] = v + {it};\n" for it in used)

    return Pair(body(lambda it: f"{count} * id + {it}"), body(lambda it: f"{it} * n + id"),
                [FLOATS // count // 256 * 256])


def transposition(side: int, row: int) -> str:
    return (f"local float tile[{side}][{row}];\nint x = get_local_id(0), y = get_local_id(1);\n"
            f"float v = in[get_global_id(1) * n + get_global_id(0)];\nWORK\ntile[y][x] = v;\n{BARRIER}"
            f"out[(get_group_id(0) * {side} + y) * n + get_group_id(1) * {side} + x] = tile[x][y];\n")


def direct_transposition(dice: random.Random) -> Pair:
    side = dice.choice([16, 32])
    direct = "int x = get_global_id(0), y = get_global_id(1);\nfloat v = in[y * n + x];\nWORK\nout[x * n + y] = v;\n"
    return Pair(direct, transposition(side, side + 1), [4096, 4096], [side, side])


def matrix_product(dice: random.Random) -> Pair:
    depth = dice.choice([16, 64, 256])
    body = ("int x = get_global_id(0), y = get_global_id(1);\nfloat v = 0.0f;\n"
            f"for (int k = 0; k < {depth}; k++) v += in[y * {depth} + k] * other[@];\nWORK\nout[y * n + x] = v;\n")
    return Pair(*both(body, f"x * {depth} + k", "k * n + x"), [2048, 2048], dice.choice([[16, 16], [32, 8]]),
                BUFFERS + ", global const float *other")


def square_tile(dice: random.Random) -> Pair:
    side = dice.choice([8, 16, 32, 32])
    return Pair(transposition(side, side), transposition(side, side + 1), [4096, 4096], [side, side])


def tile_product(dice: random.Random) -> Pair:
    side = dice.choice([16, 32])
    body = (f"local float tile[{side}][@];\nint x = get_local_id(0), y = get_local_id(1);\n"
            f"int at = get_global_id(1) * n + get_global_id(0);\ntile[y][x] = in[at];\n{BARRIER}float v = 0.0f;\n"
            f"for (int k = 0; k < {side}; k++) v += tile[y][k] * tile[x][k];\nWORK\nout[at] = v;\n")
    return Pair(*both(body, str(side), str(side + 1)), [4096, 4096], [side, side])


def local_stride(dice: random.Random) -> Pair:
    stride, reads = dice.choice([2, 3, 4, 8, 16, 32, 33]), dice.choice([1, 4, 32])
    body = (f"local float table[1024];\n{ID}{ME}float v = in[id];\n"
            f"for (int i = me; i < 1024; i += 256) table[i] = v + i;\n{BARRIER}"
            f"for (int i = 0; i < {reads}; i++) v += table[(@ + 7 * i) % 1024];\nWORK\nout[id] = v;\n")
    return Pair(*both(body, f"me * {stride}", "me"), [ITEMS])


def halving(size: str) -> str:
    """The start of a reduction's loop."""
    return f"for (int gap = {size} / 2; gap > 0; gap /= 2) {{\n    if (me < gap) part[me] += part[me + gap];"


def reduction(dice: random.Random) -> Pair:
    size = dice.choice([64, 128, 256, 512])
    end = dice.choice([str(size), "get_local_size(0)"])
    step = dice.choice(["if (me % (2 * gap) == 0) part[me] += part[me + gap];",
                        "if ((me & (2 * gap - 1)) == 0) part[me] += part[me + gap];",
                        f"int at = 2 * gap * me;\n    if (at < {end}) part[at] += part[at + gap];"])
    body = (f"local float part[{size}];\n{ME}float v = in[get_global_id(0)];\nWORK\npart[me] = v;\n{BARRIER}"
            f"@\n    {BARRIER}}}\nif (me == 0) out[get_group_id(0)] = part[0];\n")
    return Pair(*both(body, f"for (int gap = 1; gap < {end}; gap *= 2) {{\n    {step}", halving(end)), [ITEMS], [size])


def paths(dice: random.Random) -> Pair:
    count, steps = dice.choice([2, 2, 3, 4]), dice.choice([1, 2, 10, 40, 150, 600])
    arms = [arithmetic(steps, it).replace("\n", " ") for it in range(count)]
    if dice.random() < 0.5:
        choice = "switch (kind) {\n" + "".join(f"case {it}: {arm}break;\n" for it, arm in enumerate(arms)) + "}\n"
    else:
        choice = "".join(f"if (kind == {it}) {{ {arm}}}\nelse " for it, arm in enumerate(arms[:-1]))
        choice += f"{{ {arms[-1]}}}\n"
    body = f"{ID}int kind = @ % {count};\nfloat v = in[id];\n{choice}WORK\nout[id] = v;\n"
    return Pair(*both(body, dice.choice(["id", "id", "id / 4", "id / 32"]), "id / 64"), [ITEMS])


def idle_lanes(dice: random.Random) -> Pair:
    every, steps = dice.choice([2, 4, 16]), dice.choice([2, 30, 200, 800])
    body = f"{ID}float v = in[id];\nif (@) {{\n    {arithmetic(steps, 2)}}}\nWORK\nout[id] = v;\n"
    return Pair(*both(body, f"id % {every} == 0", f"id < n / {every}"), [ITEMS])


def uneven_loop(dice: random.Random) -> Pair:
    kinds, steps = dice.choice([2, 8, 32]), dice.choice([1, 8, 40])
    body = (f"{ID}float v = in[id];\nfor (int i = 0; i < @ % {kinds} * {steps}; i++) v = v * 0.5f + i;\n"
            "WORK\nout[id] = v;\n")
    return Pair(*both(body, "id", "id / 32"), [ITEMS])


def shared_total(dice: random.Random) -> Pair:
    function = dice.choice(["atomic_add", "atomic_max"])
    word = dice.choice(["0", "0", "0", "get_group_id(0)", "id % 4", "id % 16"])
    test = dice.choice(["", "", "if (in[id] > 128.0f) ", "if (in[id] == 300.0f) "])
    words = int(word[5:]) if "%" in word else 1
    start = f"{ID}float v = in[id];\nWORK\n"
    after = (f"local int part[{words}];\n{ME}if (me < {words}) part[me] = 0;\n{BARRIER}{start}"
             f"{test}{function}(&part[me % {words}], (int)v);\n{BARRIER}"
             f"if (me < {words} && part[me] != 0) {function}(&out[{word}], part[me]);\n")
    return Pair(f"{start}{test}{function}(&out[{word}], (int)v);\n", after, [ITEMS],
                buffers="global const float *in, global int *out")


def float_total(dice: random.Random) -> Pair:
    prelude = ("void add(volatile global float *to, float v) {\n    uint was, seen = as_uint(*to);\n    do {\n"
               "        was = seen;\n"
               "        seen = atomic_cmpxchg((volatile global uint *)to, was, as_uint(as_float(was) + v));\n"
               "    } while (seen != was);\n}\n\n")
    word, start = dice.choice(["0", "get_group_id(0)"]), f"{ID}float v = in[id];\nWORK\n"
    after = (f"local float part[256];\n{ME}{start}part[me] = v;\n{BARRIER}"
             f"{halving('256')}\n    {BARRIER}}}\nif (me == 0) add(&out[{word}], part[0]);\n")
    return Pair(f"{start}add(&out[{word}], v);\n", after, [1 << 14 if word == "0" else 1 << 20], prelude=prelude)


def histogram(dice: random.Random) -> Pair:
    bins, each = dice.choice([8, 64, 256]), dice.choice([16, 64])
    count = (f"for (int i = 0; i < {each}; i++) {{\n    float v = in[i * n + id];\n    WORK\n"
             f"    atomic_inc(&@[((int)in[i * n + id] + (v < -1.0f)) & {bins - 1}]);\n}}\n")
    direct, private = both(count, "out", "bins")
    after = (f"local int bins[{bins}];\n{ID}{ME}if (me < {bins}) bins[me] = 0;\n{BARRIER}{private}{BARRIER}"
             f"if (me < {bins}) atomic_add(&out[me], bins[me]);\n")
    return Pair(ID + direct, after, [ITEMS // each], buffers="global const float *in, global int *out")


def private_table(dice: random.Random) -> Pair:
    length = dice.choice([2, 4, 8, 16, 32, 64, 128])
    index = dice.choice(["(int)in[id]", "(int)in[id]", "id", "n"]) + f" & {length - 1}"
    start = f"{ID}float v = in[id];\nWORK\n"
    before = (f"{start}float table[{length}];\nfor (int i = 0; i < {length}; i++) table[i] = v * i;\n"
              f"out[id] = table[{index}];\n")
    return Pair(before, f"{start}out[id] = v * ({index});\n", [ITEMS // 2])


def private_counts(dice: random.Random) -> Pair:
    length, each = dice.choice([2, 4, 8, 16]), dice.choice([8, 32])
    body = (f"{ID}float sums[{length}] = {{0.0f}};\nfor (int i = 0; i < {each}; i++) {{\n"
            f"    float x = in[i * n + id];\n    int bin = (int)x & {length - 1};\n    @\n}}\nfloat v = 0.0f;\n"
            f"for (int b = 0; b < {length}; b++) v = v * 0.5f + sums[b];\nWORK\nout[id] = v;\n")
    selects = f"for (int b = 0; b < {length}; b++) sums[b] += b == bin ? x : 0.0f;"
    return Pair(*both(body, "sums[bin] += x;", selects), [FLOATS // each])


def pointer_sum(dice: random.Random) -> Pair:
    each = dice.choice([2, 4, 16, 64, 128])
    end = dice.choice([str(each), f"{FLOATS} / n"])
    buffers = dice.choice([BUFFERS, BUFFERS, BUFFERS, "global const float *restrict in, global float *restrict out",
                           "global const int *in, global float *out"])
    term = dice.choice(["in[i * n + id]", "in[i * n + id] * in[i]", "in[id + i]"])
    loop = f"for (int i = 0; i < {end}; i++) @ += {term};\n"
    slow, fast = both(loop, "out[id]", "sum")
    start = f"{ID}float v = in[id];\nWORK\n"
    return Pair(f"{start}out[id] = v;\n{slow}", f"{start}float sum = v;\n{fast}out[id] = sum;\n", [FLOATS // each],
                buffers=buffers)


def harmless_order(dice: random.Random) -> Pair:
    index = dice.choice(["n - 1 - id", "id + 1", "id ^ 1", "id / 2", "id / 32 * 32 + id * 5 % 32", "(id + 777) % n"])
    return Pair(*both(f"{ID}float v = in[@];\nWORK\nout[id] = v;\n", index, "id"), [ITEMS])


FAMILIES = [swapped_ids, chunks, records, direct_transposition, matrix_product, square_tile, tile_product, local_stride,
            reduction, paths, idle_lanes, uneven_loop, shared_total, float_total, histogram, private_table,
            private_counts, pointer_sum, harmless_order]


def generate(seed: int, count: int) -> Iterator[tuple[str, str]]:
    """Names and sources. The families take turns."""
    dice = random.Random(seed)
    for number in range(count):
        family = FAMILIES[number % len(FAMILIES)]
        yield f"{family.__name__}-{number}.cl", family(dice).text(work=dice.choice([0, 0, 0, 0, 20, 200, 2000]))
