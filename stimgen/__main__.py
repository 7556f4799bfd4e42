from stimgen.cli import main

main(prog_name="stimgen")
