from debate_tui.cli.main import main

main()
