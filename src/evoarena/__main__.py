from evoarena.cli import main

if __name__ == "__main__":  # a local cluster's processes import this again
    main()
