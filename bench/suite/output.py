"""Writes the results as Markdown, SVG and JSON."""

import json
from dataclasses import asdict
from pathlib import Path

from suite import chart, markdown
from suite.results import COSTS, MEANS, Results


def as_json(results: Results) -> str:
    """All that was measured, with the ratios by count of threads."""
    document = asdict(results)
    for entry, model in zip(document["models"], results.models, strict=True):
        entry["by_threads"] = {
            threads: {
                "ratio_to_exact": model.ratio(threads),
                "ratio_to_all": model.ratio(threads, exact=False),
                "share_of_peak": model.share_of_peak(threads, results.machine),
                "over_one_thread": model.against_one_thread(threads),
            }
            for threads in results.threads
        }
        entry["cost_ratios"] = {
            key: model.cost_ratio(cost, results.threads[0]) for key, cost in COSTS.items()
        }
    document["mean_cost_ratios"] = {
        key: results.mean_cost_ratio(cost) for key, cost in COSTS.items()
    }
    document["means"] = {
        mean.title: {threads: results.geometric_mean(mean, threads) for threads in results.threads}
        for mean in MEANS
    }
    return json.dumps(document, indent=1, allow_nan=False) + "\n"


def write_results(results: Results, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "results.json").write_text(as_json(results))
    (folder / "results.svg").write_text(chart.draw(results), "utf-8")
    (folder / "results.md").write_text(markdown.report(results, "results.svg"), "utf-8")


def write_page(results: Results, page: Path) -> None:
    picture = page.with_suffix(".svg")
    report = markdown.report(results, picture.name)
    page.write_text(markdown.replace_marked(page.read_text("utf-8"), report), "utf-8")
    picture.write_text(chart.draw(results), "utf-8")
