"""Makes wrong answers from a solution, each by one small mistake of a kind that people make.

It reads formatted source with patterns, not a parser: an edit that breaks the syntax does not
compile, and is not counted.
"""

import re
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain, zip_longest

MOST_PER_STEP = 9  # of KINDS

COMMENT_OR_LITERAL = re.compile(
    r"""//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])'|^[ \t]*#[^\n]*""", re.S | re.M
)
ARGUMENTS = r"\((?:[^()]|\([^()]*\))*\)"
DEVICE_BARRIER = re.compile(
    rf"\b(?:__sync(?:threads|warp)|__threadfence\w*|__pipeline_wait_prior|\w+\.sync){ARGUMENTS}"
)
HOST_BARRIER = re.compile(rf"\bcuda(?:StreamWaitEvent|\w+Synchronize){ARGUMENTS}")
MEMORY_ORDER = re.compile(r"\bmemory_order_(?:acquire|release|acq_rel)\b")
COMPARISON = re.compile(r"(?<=\s)(?:<=|>=|<|>)(?=\s)")
OPERAND_END = re.compile(r"&&|\|\||[;,?{}]|(?<=\s):(?=\s)|(?<=\s)[-+*/|&]?=(?=\s)|\breturn\b")
NAME = r"[A-Za-z_]\w*(?:\.[xyz])?"
OFF_BY_ONE = {"<": "<=", "<=": "<", ">": ">=", ">=": ">"}
LAUNCH_ARGUMENT = rf"(?:[^(),<>]|{ARGUMENTS})+"
LAUNCH_SHAPE = re.compile(rf"(?<=<<<)(?P<grid>{LAUNCH_ARGUMENT}), (?P<block>{LAUNCH_ARGUMENT})")
CAPPED_GRID = (
    "static dim3 capped(dim3 grid) { unsigned most = grid.y > 1 ? 16 : 256; "
    "return {min(grid.x, most), min(grid.y, most), grid.z}; } "
)
PLAIN_UPDATES = {
    "Add": "old + v",
    "Sub": "old - v",
    "Exch": "v",
    "Min": "old < v ? old : v",
    "Max": "old > v ? old : v",
    "Inc": "old >= v ? 0 : old + 1",
    "And": "old & v",
    "Or": "old | v",
}


@dataclass(frozen=True)
class Edit:
    start: int
    end: int
    text: str
    prelude: str = ""  # goes before the first line


@dataclass(frozen=True)
class Mutant:
    kind: str
    name: str  # holds no line number, so that it outlives edits elsewhere in the file
    line: int
    in_answer: bool  # in the part that the student writes
    source: str


def operand_edge(code: str, position: int, direction: int) -> int:
    """Where the operand ends that lies before (-1) or after (+1) a comparison's operator."""
    opening, closing = ("([", ")]") if direction > 0 else (")]", "([")
    stops = {m.start() if direction > 0 else m.end() - 1 for m in OPERAND_END.finditer(code)}
    depth = 0
    while 0 <= position < len(code):
        if depth == 0 and (position in stops or code[position] in closing):
            break
        depth += (code[position] in opening) - (code[position] in closing)
        position += direction
    return position if direction > 0 else position + 1


def comparisons(code: str) -> Iterator[tuple[int, re.Match[str], int]]:
    for operator in COMPARISON.finditer(code):
        start = operand_edge(code, operator.start() - 1, -1)
        end = operand_edge(code, operator.end(), +1)
        text = code[start:end]
        statement = re.split(r"[;{}]", code[:start])[-1]
        if "static_assert" not in statement:
            yield end - len(text.lstrip()), operator, start + len(text.rstrip())


def drop_barrier(code: str) -> Iterator[Edit]:
    for pattern, text in (
        (DEVICE_BARRIER, "(void)0"),
        (HOST_BARRIER, "cudaSuccess"),
        (MEMORY_ORDER, "memory_order_relaxed"),
    ):
        yield from (Edit(*match.span(), text) for match in pattern.finditer(code))


def drop_guard(code: str) -> Iterator[Edit]:
    for start, _, end in comparisons(code):
        before = re.split(r"[;{}]", code[:start])[-1]
        after = re.split(r"[;{}]", code[end:])[0]
        leaves = re.match(r"[^;{}]*\)\s*\{?\s*(?:return|continue|break)\b", code[end:])
        if re.search(r"\bif\s*\(", before):
            yield Edit(start, end, "false" if leaves else "true")
        elif "?" in after:
            yield Edit(start, end, "true")


def shift_bound(code: str) -> Iterator[Edit]:
    for start, operator, end in comparisons(code):
        left, right = code[start : operator.start()], code[operator.end() : end]
        yield Edit(start, end, left + OFF_BY_ONE[operator[0]] + right)
    for match in re.finditer(r"\bceil_div\(([^(),]+), ([^(),]+)\)", code):
        yield Edit(*match.span(), f"(({match[1]}) / ({match[2]}))")


def swap_indices(code: str) -> Iterator[Edit]:
    for match in re.finditer(r"\b(\w+)\[([^][]+)\]\[([^][]+)\]", code):
        declared = re.search(r"(?<!return)(?<!else)(?<=\w) $", code[: match.start()])
        if not declared and match[2] != match[3]:
            yield Edit(*match.span(), f"{match[1]}[{match[3]}][{match[2]}]")
    for match in re.finditer(rf"(?<![\w.])({NAME}) \* ({NAME}) \+ ({NAME})\b(?! \*|[(\[])", code):
        if match[1] != match[3]:
            yield Edit(*match.span(), f"{match[3]} * {match[2]} + {match[1]}")


def make_atomic_plain(code: str) -> Iterator[Edit]:
    for match in re.finditer(rf"\batomic({'|'.join(PLAIN_UPDATES)})(?:_block)?(?=\()", code):
        plain = f"plain{match[1]}"
        prelude = (
            f"template <class T, class V> __device__ T {plain}(T* p, V v) "
            f"{{ T old = *p; *p = {PLAIN_UPDATES[match[1]]}; return old; }} "
        )
        yield Edit(*match.span(), plain, prelude)


def swap_launch(code: str) -> Iterator[Edit]:
    for launch in LAUNCH_SHAPE.finditer(code):
        yield Edit(*launch.span(), f"{launch['block']}, {launch['grid']}")


def sized_grids(code: str) -> Iterator[re.Match[str]]:
    return (launch for launch in LAUNCH_SHAPE.finditer(code) if launch["grid"] != "1")


def fix_grid(code: str) -> Iterator[Edit]:
    """At no more than 256 blocks, so that small sizes stay right even with no guard."""
    for launch in sized_grids(code):
        yield Edit(*launch.span("grid"), f"capped({launch['grid']})", CAPPED_GRID)


def use_one_block(code: str) -> Iterator[Edit]:
    return (Edit(*launch.span("grid"), "1") for launch in sized_grids(code))


def move_fence(code: str) -> Iterator[Edit]:
    """Ahead of the statement that it should follow."""
    for match in re.finditer(r"([^;{}\s][^;{}\n]*;)(\s*)(__threadfence\w*\(\);)", code):
        yield Edit(*match.span(), match[3] + match[2] + match[1])


KINDS: dict[str, Callable[[str], Iterator[Edit]]] = {
    "barrier dropped": drop_barrier,
    "atomic made plain": make_atomic_plain,
    "guard dropped": drop_guard,
    "bound off by one": shift_bound,
    "indices swapped": swap_indices,
}
# Mistakes that can leave every small result right. A step gets one of each, beside the others.
QUIET_KINDS: dict[str, Callable[[str], Iterator[Edit]]] = {
    "launch swapped": swap_launch,
    "grid fixed": fix_grid,
    "one block": use_one_block,
    "fence misplaced": move_fence,
}


def all_mutants(source: str) -> list[Mutant]:
    code = COMMENT_OR_LITERAL.sub(lambda match: re.sub(r"[^\n]", " ", match[0]), source)
    answers = [range(*m.span()) for m in re.finditer(r"// TODO:.*?// END\b", source, re.S)]
    main = code.find("int main(")
    mutants, seen = [], Counter[str]()
    for kind, edits in (KINDS | QUIET_KINDS).items():
        for edit in edits(code):
            in_answer = any(edit.start in answer for answer in answers)
            if 0 <= main < edit.start and not in_answer:
                continue  # no check depends on a main() that the student does not write
            name = f"{kind}: " + " ".join(code[edit.start : edit.end].split())
            seen[name] += 1
            name += f" #{seen[name]}" if seen[name] > 1 else ""
            line = source.count("\n", 0, edit.start) + 1
            text = edit.prelude + source[: edit.start] + edit.text + source[edit.end :]
            mutants.append(Mutant(kind, name, line, in_answer, text))
    return mutants


def choose(mutants: list[Mutant]) -> list[Mutant]:
    """A fixed few: the kinds in turn, and of each kind first those in the student's part."""
    ranked = sorted(mutants, key=lambda m: (not m.in_answer, zlib.crc32(m.name.encode())))
    by_kind = [[mutant for mutant in ranked if mutant.kind == kind] for kind in KINDS]
    firsts = {mutant.kind: mutant for mutant in reversed(ranked) if mutant.kind in QUIET_KINDS}
    return [m for m in chain(*zip_longest(*by_kind)) if m][:MOST_PER_STEP] + list(firsts.values())
