"""The command line: options in, one library call, text out."""


def main() -> None:
    from frontier.cli.app import app
    from frontier.cli.streams import guarded_streams

    with guarded_streams():
        app(prog_name="frontier")
