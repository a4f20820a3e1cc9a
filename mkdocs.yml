site_name: gymnasium-snakes
site_dir: build/site
use_directory_urls: false
hooks: [tools/docs_hooks.py]

theme:
  name: material
  font: false
  features: [content.code.copy, navigation.sections]

nav:
  - Home: index.md
  - Tutorial: tutorial.md
  - Glossary: glossary.md
  - Games: [snake.md, maps.md, maze.md, ladders.md, ladders-random.md, ladders-dice.md]
  - Using them: [scoring.md, diagnose.md, suite.md, training.md, seeing.md, libraries.md, teaching.md, states.md, exact-model.md]
  - Reference: [api.md, formats.md, speed.md, planner.md, architecture.md]
not_in_nav: /source/

validation:
  anchors: warn
  omitted_files: warn
  unrecognized_links: warn

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: { permalink: true, toc_depth: 3 }

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [., build/typing]
          options:
            inherited_members: true
            merge_init_into_class: true
            separate_signature: true
            show_bases: false
            show_root_heading: true
            show_source: false
            filters: ["!^_"]
