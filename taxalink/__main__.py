from taxalink.cli import main

main()
