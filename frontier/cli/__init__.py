"""The command line: options in, one library call, text out."""


def main() -> None:
    from frontier.cli.commands import app

    app(prog_name="frontier")
