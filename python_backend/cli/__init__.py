"""The `limbwise` command. Modules here import the rest lazily, to keep `--help` instant."""
