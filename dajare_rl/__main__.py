from dajare_rl.cli import main

raise SystemExit(main())
