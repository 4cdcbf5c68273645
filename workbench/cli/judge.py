"""Judge the systems' pooled results blind, starting with the grades that matter most.

A system is a run file, a setting named in workbench.toml, `current`, or inline: k1=0.9,b=0.4.
With one system, the gaps in its ranking are filled from the top down.

With --sample, a few dozen grades are enough for `compare` to estimate the rest.
"""

from argparse import ArgumentParser, Namespace

from workbench.cli import handout, options
from workbench.cli.open import add_shared, open_session, show
from workbench.cli.output import warn
from workbench.errors import WorkbenchError
from workbench.evaluation.auditing.audit import audit
from workbench.session.judging_tasks import SampleRequest, changed_documents


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("systems", metavar="SYSTEM", nargs="*", help="default: current")
    parser.add_argument("--depth", type=options.positive, help="results pooled (default: 10)")
    parser.add_argument("--changed", action="store_true", help="judge changed documents again")
    parser.add_argument(
        "--sample", type=options.positive, metavar="N", help="draw N pairs at random"
    )
    handout.add_arguments(parser)
    add_shared(parser)


def main(args: Namespace) -> int:
    if args.sample and len(args.systems) < 2:
        raise WorkbenchError(
            "a sample settles a comparison. Name two systems: judge A B --sample 50"
        )
    project = options.load_project(args)
    if args.export:
        return handout.export(project, args)
    if args.returned:
        return handout.take_back(project, args)
    session = open_session(project)
    found = audit(session.grading.store.judgments, session.collection)
    session.grading.follow(found)
    listing = session.grading.listing
    queries = list(listing.by_id.values())
    if args.changed:
        if not found.changed:
            warn("No judged document has changed.")
            return 0
        return show(session, changed_documents(found.changed, listing.judgments))
    if not any(query.text for query in queries):
        raise WorkbenchError("there are no queries to judge. Name a file of them with --queries.")
    systems = options.open_systems(session.project, args.systems or ["current"])
    for system in systems:
        session.experiments.evidence.experiment.check_to_judge(system)
    session.use(systems[-1])
    session.pin(systems[0] if len(systems) > 1 else None)
    session.measure_choice.k = min(args.depth or session.k, 1000)
    return show(session, SampleRequest(systems, args.sample) if args.sample else systems)
