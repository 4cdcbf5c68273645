from workbench.cli import script

raise SystemExit(script())
