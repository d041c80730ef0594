"""`featdojo doctor`: which protections work on this machine."""

import click

from featdojo.cli.options import json_option
from featdojo.cli.output import say, say_json


@click.command()
@json_option
def doctor(as_json: bool) -> None:
    """Show which protections work here, and what to do about the others."""
    from featdojo import home
    from featdojo.evaluator.cache import versions
    from featdojo.evaluator.sandbox.launcher import Sandbox

    with Sandbox() as sandbox:
        isolation = sandbox.isolation
    if as_json:
        protections = [
            {"name": p.name, "works": not p.fault, "fault": p.fault, "remedy": p.remedy}
            for p in isolation.protections
        ]
        about = {"isolation": isolation.name, "versions": versions(), "home": str(home.data_dir())}
        say_json({"isolated": isolation.works, "protections": protections, **about})
        return
    for protection in isolation.protections:
        if protection.fault:
            say(f"NO   {protection.name}: {protection.fault}", fg="red")
            say(f"     {protection.remedy}")
        else:
            say(f"yes  {protection.name}")
    if isolation.works:
        say(
            f"\nThe sandbox works ({isolation.name}). You can judge other people's code.", bold=True
        )
    else:
        say("\nThere is no sandbox here.", bold=True)
        say("You can still check, score and explain your own files. Ranking needs --trust.")
    say(", ".join(f"{name} {version}" for name, version in versions().items()), dim=True)
    say(f"Your data: {home.data_dir()}\nCache: {home.cache_dir()}", dim=True)
