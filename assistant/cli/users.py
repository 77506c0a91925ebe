"""`assistant users`: add, list and remove the page's logins."""

import sys
from contextlib import closing

import click

from assistant import bootstrap
from assistant.engine.core.turn import DEFAULT_USER
from assistant.engine.storage.logins import Logins, Role
from assistant.settings import Settings


@click.group()
@click.pass_context
def users(ctx: click.Context) -> None:
    """Add, list or remove logins. Once there is one, the page asks everyone to sign in."""
    settings: Settings = ctx.obj
    storage = bootstrap.open_own_storage(settings, bootstrap.load_domain(settings))
    ctx.obj = Logins(ctx.with_resource(closing(storage)).state)


@users.command()
@click.argument("name")
@click.option(
    "--role",
    type=click.Choice(["staff", "manager"]),
    help="Staff can ask. Managers can also confirm actions and load data. Default staff.",
)
@click.option("--replace", is_flag=True, help="Give an existing login a new password or role.")
@click.option("--password-stdin", is_flag=True, help="Read the password from standard input.")
@click.pass_context
def add(
    ctx: click.Context, name: str, role: Role | None, replace: bool, password_stdin: bool
) -> None:
    """Add a login, and ask for its password."""
    logins: Logins = ctx.obj
    old, had_manager = logins.find(name), any(each.manages for each in logins.all())
    if old and not replace:
        raise click.ClickException(f"There is already a login named {old.name}. Use --replace.")
    if password_stdin:
        password = sys.stdin.readline().rstrip("\r\n")
    else:
        password = click.prompt("Password", hide_input=True, confirmation_prompt=True)
    if old:
        login = logins.add(old.name, password, role or old.role, replace=True)
    else:
        login = logins.add(name, password, role or "staff")
    click.echo(f"{'Replaced' if old else 'Added'}: {login.name} ({login.role})")
    if login.manages and not had_manager and (n := _succeed_owner(ctx.find_root().obj, login.name)):
        click.echo(f"Conversations held with no login now belong to {login.name}: {n:,}")


@users.command("list")
@click.pass_obj
def list_logins(logins: Logins) -> None:
    """List the logins and their roles."""
    found = [f"{login.name}\t{login.role}" for login in logins.all()]
    click.echo("\n".join(found) or "There are no logins. Add one with `assistant users add NAME`.")


@users.command()
@click.argument("name")
@click.pass_obj
def remove(logins: Logins, name: str) -> None:
    """Remove a login and sign it out. Its conversations stay, under its name."""
    logins.remove(name)
    click.echo(f"Removed: {name}")
    if not logins.all():
        click.echo("That was the last login. The page is open again, to anyone at this machine.")


def _succeed_owner(settings: Settings, name: str) -> int:
    """The owner's threads go to this login. Memories are copied, for the command line's sake."""
    # These bring in LangGraph, which the other commands should not wait for.
    from assistant.engine.memory.long_term import share_memories
    from assistant.engine.storage.checkpoints import Store
    from assistant.engine.storage.transcript import Transcript

    domain = bootstrap.load_domain(settings)
    with closing(bootstrap.open_current_storage(settings, domain)) as storage:
        share_memories(Store(storage.state), DEFAULT_USER, name)
        return Transcript(storage.state).hand_over(DEFAULT_USER, name)
