"""The results as Markdown, and their place in a page."""

import re
from collections.abc import Iterable, Iterator

from suite.engines import ENGINES, OURS
from suite.results import CACHED_START, COSTS, MEANS, MEMORY, START, Cost, ModelResult, Results

NOTHING = "-"
BEGIN = "<!-- Written by ./dev bench --write-docs -->"
END = "<!-- End of what ./dev bench writes -->"


def printable(text: str) -> str:
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


def literal(text: str) -> str:
    """Text that stays text. An underscore inside a word means nothing in Markdown."""
    return re.sub(
        r"[\\`*\[\]<>|&~$#@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)", r"\\\g<0>", printable(text)
    )


def table(header: list[str], rows: Iterable[list[str]]) -> str:
    lines = [f"| {' | '.join(row)} |" for row in (header, *rows)]
    return "\n".join([lines[0], "|---|" + "--:|" * (len(header) - 1), *lines[1:]])


def number(value: float | None, form: str = ".2f") -> str:
    return NOTHING if value is None else format(value, form)


def time_text(ms: float | None) -> str:
    return number(ms, ".3f" if ms and ms < 1 else ".2f")


def threads_text(threads: int) -> str:
    return "1 thread" if threads == 1 else f"{threads} threads"


def setting(results: Results) -> str:
    machine = results.machine
    peaks = " and ".join(
        f"{peak.gmacs_per_second:.0f} in {precision} (`{peak.instructions}`)"
        for precision, peak in machine.peaks.items()
    )
    versions = ", ".join(
        f"{ENGINES[name].title} {version}" for name, version in results.versions.items() if version
    )
    return (
        f"Measured on {machine.cores} cores of {literal(machine.processor)}, as `{machine.isa}`, "
        f"with {versions}.\nEach time is the best median of {results.rounds} turns."
        + (f" One core's peak, in GMAC/s, is {peaks}." if peaks else "")
    )


def mean_text(mean: float | None, count: int, total: int) -> str:
    return number(mean) + (f" ({count} of {total} models)" if count < total else "")


def summary(results: Results) -> str:
    def named(worst: tuple[float, str] | None) -> str:
        return f"{worst[0]:.2f} ({literal(worst[1])})" if worst else NOTHING

    rows = []
    for mean in MEANS:
        if total := sum(model.group == mean.group for model in results.models):
            rows.append([mean.title])
            for threads in results.threads:
                count = len(results.ratios(mean, threads))
                rows[-1].append(mean_text(results.geometric_mean(mean, threads), count, total))
    worst = [named(results.worst_ratio(threads)) for threads in results.threads]
    rows.append(["Worst model against an exact peer", *worst])
    if results.threads[0] == 1 and (more := results.threads[1:]):
        scaling = [named(results.worst_against_one_thread(threads)) for threads in more]
        rows.append(["Worst of our times over that on 1 thread", NOTHING, *scaling])
    header = "The fastest peer's time over ours, as a geometric mean"
    return table([header, *map(threads_text, results.threads)], rows)


def cost_summary(results: Results) -> str:
    total = len(results.whole_models())
    rows = [
        [
            cost.title,
            mean_text(results.mean_cost_ratio(cost), len(results.cost_ratios(cost)), total),
        ]
        for cost in COSTS.values()
    ]
    size = f"{results.library_mb:.2f} MB" if results.library_mb else "its file is absent"
    rows.append(["The stripped library, with only TFLite, ONNX and `cpu`", size])
    return table(
        ["Other costs, with ratios as geometric means", threads_text(results.threads[0])], rows
    )


def installed_peers(results: Results) -> list[str]:
    return [name for name, version in results.versions.items() if version and name != OURS]


def costs(results: Results, models: list[ModelResult], title: str, *kinds: Cost) -> str:
    """The peers' figures are the same for each of the kinds."""
    peers, threads = installed_peers(results), results.threads[0]
    endings = [", cached" * kind.cached for kind in kinds]
    header = [f"{title} on {threads_text(threads)}", *(f"Pinnace{end}" for end in endings)]
    header += [ENGINES[peer].title for peer in peers]
    header += [
        ("Ours over smallest" if kind.ours_over_theirs else "Ratio") + end
        for kind, end in zip(kinds, endings, strict=True)
    ]
    rows = [
        [
            literal(model.name),
            *(number(model.least(kind, OURS, threads), ".1f") for kind in kinds),
            *(number(model.least(kinds[0], peer, threads), ".1f") for peer in peers),
            *(number(model.cost_ratio(kind, threads)) for kind in kinds),
        ]
        for model in models
    ]
    return table(header, rows)


def peer_cell(model: ModelResult, peer: str, threads: int) -> str:
    exact, fastest = (model.best_ms(peer, threads, exact=exact) for exact in (True, False))
    if fastest == exact:
        return time_text(exact)
    return (f"{time_text(exact)}, " if exact else "") + f"{time_text(fastest)}†"


def times(results: Results, models: list[ModelResult], threads: int, title: str) -> str:
    peers = installed_peers(results)
    scales = threads > 1 and 1 in results.threads
    header = [f"{title}, ms on {threads_text(threads)}", "Pinnace, ONNX", "Pinnace, TFLite"]
    header += [ENGINES[peer].title for peer in peers]
    header += ["Ratio, exact", "Ratio, all", "Share of peak", *["Over 1 thread"] * scales]
    rows = [
        [
            literal(model.name),
            *(time_text(model.best_ms(OURS, threads, format=f)) for f in ENGINES[OURS].formats),
            *(peer_cell(model, peer, threads) for peer in peers),
            *(number(model.ratio(threads, exact=exact)) for exact in (True, False)),
            number(model.share_of_peak(threads, results.machine), ".0%"),
            *[number(model.against_one_thread(threads))] * scales,
        ]
        for model in models
    ]
    return table(header, rows)


def gaps(results: Results) -> Iterator[tuple[str, str]]:
    """A model's name and why a time is missing, but for a format that an engine does not read."""
    for model in results.models:
        if model.unavailable:
            yield model.name, f"Not available: {model.unavailable}"
        for attempt in model.attempts:
            has_time = model.best_ms(attempt.engine, attempt.threads, exact=False)
            if attempt in model.our_faults() or attempt.verdict == "wrong" or not has_time:
                title = ENGINES[attempt.engine].title
                if len(ENGINES[attempt.engine].formats) > 1:
                    title += f" on the {attempt.format} file"
                if attempt.cached:
                    title += ", from its weight cache"
                yield model.name, f"{title}: {attempt.reason}"


def notes(results: Results) -> str:
    lines = [
        f"- {ENGINES[name].title} is not installed."
        for name, version in results.versions.items()
        if not version
    ]
    models_by_reason: dict[str, dict[str, None]] = {}
    for name, reason in gaps(results):
        models_by_reason.setdefault(reason, {})[name] = None
    lines += [
        f"- For {', '.join(map(literal, names))}. {literal(reason)}"
        for reason, names in models_by_reason.items()
    ]
    legend = (
        "† marks a variant whose sums saturate. A dash is a format that the engine does not read"
    )
    return "\n".join([legend + (", or:\n" if lines else "."), *lines])


def report(results: Results, chart: str) -> str:
    """`chart` is the address of the picture."""
    parts = [setting(results), summary(results), cost_summary(results)]
    parts.append(f"![The ratio for each model]({chart})")
    products = [model for model in results.models if model.group == "product"]
    for title, models in (("Model", results.whole_models()), ("Product", products)):
        if available := [model for model in models if not model.unavailable]:
            parts += [times(results, available, threads, title) for threads in results.threads]
    if available := [model for model in results.whole_models() if not model.unavailable]:
        parts.append(costs(results, available, "File to first answer, ms", START, CACHED_START))
        parts.append(costs(results, available, "Peak memory added, MB", MEMORY))
    return "\n\n".join([*parts, notes(results)]) + "\n"


def replace_marked(page: str, text: str) -> str:
    before, _, rest = page.partition(BEGIN)
    _, end, after = rest.partition(END)
    if not end:
        raise ValueError(f"the page lacks the lines {BEGIN} and {END}")
    return f"{before}{BEGIN}\n\n{text}\n{END}{after}"
