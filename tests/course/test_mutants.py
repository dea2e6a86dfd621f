"""The generator of wrong answers makes the mistakes that it says it does."""

import pytest

from tests.grading.mutants import KINDS, MOST_PER_STEP, QUIET_KINDS, all_mutants, choose


@pytest.mark.parametrize(
    ("line", "name", "mutated"),
    [
        ("__syncthreads();", "barrier dropped: __syncthreads()", "(void)0;"),
        (
            "f(cudaStreamSynchronize(s));",
            "barrier dropped: cudaStreamSynchronize(s)",
            "f(cudaSuccess);",
        ),
        ("if (a && f(i) < n) g();", "guard dropped: f(i) < n", "if (a && true) g();"),
        ("if (i >= n) return;", "guard dropped: i >= n", "if (false) return;"),
        ("x = i < n ? a[i] : 0;", "guard dropped: i < n", "x = true ? a[i] : 0;"),
        ("for (; i < n; ++i) g();", "bound off by one: i < n", "for (; i <= n; ++i) g();"),
        ("g(ceil_div(n, 8));", "bound off by one: ceil_div(n, 8)", "g(((n) / (8)));"),
        ("x = t[i][j];", "indices swapped: t[i][j]", "x = t[j][i];"),
        ("a[row * n + col] = 0;", "indices swapped: row * n + col", "a[col * n + row] = 0;"),
        ("atomicAdd(p, 1);", "atomic made plain: atomicAdd", "plainAdd(p, 1);"),
        ("k<<<f(n, 8), 8>>>(a);", "launch swapped: f(n, 8), 8", "k<<<8, f(n, 8)>>>(a);"),
        ("k<<<g, dim3(x, y), 0, s>>>();", "grid fixed: g", "k<<<capped(g), dim3(x, y), 0, s>>>();"),
        ("k<T><<<r * 8, b>>>(a);", "one block: r * 8", "k<T><<<1, b>>>(a);"),
        (
            "*p = 1; __threadfence();",
            "fence misplaced: *p = 1; __threadfence();",
            "__threadfence(); *p = 1;",
        ),
    ],
)
def test_makes_each_kind_of_mistake(line, name, mutated):
    mutants = {mutant.name: mutant for mutant in all_mutants(f"// Title.\n{line}\n")}
    assert mutants[name].source.splitlines()[1:] == [mutated]
    assert mutants[name].line == 2


def test_leaves_alone_what_does_not_run():
    source = """// if (i < n) __syncthreads();
    static_assert(kTile <= 32);
    std::vector<int> v; __shared__ float tile[kRows][kCols]; puts("if (a < b)");
    int main() { if (a < b) g(); }"""
    assert all_mutants(source) == []


def test_a_choice_is_small_and_has_every_kind():
    source = "if (i < n) t[i][j] = 0;\nk<<<g, b>>>();\n" * 20
    chosen = choose(all_mutants(source + "__syncthreads(); atomicAdd(p, 1); __threadfence();"))
    assert len({mutant.name for mutant in chosen}) == MOST_PER_STEP + len(QUIET_KINDS)
    assert {mutant.kind for mutant in chosen} == {*KINDS, *QUIET_KINDS}
