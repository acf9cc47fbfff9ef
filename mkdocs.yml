site_name: exactclass
site_description: The exact reference for k-NN, minimum distance, Mahalanobis distance, whitening, LDA and QDA
use_directory_urls: false
exclude_docs: |
  *.py
  __pycache__/
not_in_nav: /source/

nav:
  - Home: index.md
  - Manual:
      - check.md
      - judge.md
      - what-now.md
      - recipes.md
      - models.md
      - options.md
      - files.md
      - protocol.md
      - vectors.md
      - scoreboard.md
      - conventions.md
      - guarantees.md
      - limits.md
      - performance.md
  - Derivations: &derivations
      - route.md
      - minimum-distance.md
      - mahalanobis.md
      - qda.md
      - lda.md
      - priors.md
      - whitening.md
      - geometry.md
      - singular.md
      - neighbours.md
      - metrics.md
      - fast-path.md
      - lemmas.md
  - Reference:
      - api.md
      - formulas.md
      - proofs.md
      - source.md
      - code-map.md

theme:
  name: material
  font: false
  features: [navigation.sections, navigation.footer, content.code.copy]
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
      toggle: { icon: material/weather-night, name: Dark mode }
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
      toggle: { icon: material/weather-sunny, name: Light mode }

extra:
  generator: false
extra_css: [assets/katex/katex.min.css, assets/site.css]
extra_javascript: [assets/katex/katex.min.js, assets/mathematics.js, assets/scrolling.js]

markdown_extensions:
  - admonition
  - attr_list
  - pymdownx.highlight: { pygments_lang_class: true }
  - pymdownx.superfences
  - pymdownx.snippets: { check_paths: true }
  - pymdownx.arithmatex: { generic: true }
  - toc: { permalink: true }
  - site_tools: { reading_order: *derivations }

plugins:
  - search
  - markdown-exec
  - mkdocstrings:
      handlers:
        python:
          paths: [reference, proofs]
          options:
            extensions: [docs/site_tools/signatures.py]
            docstring_style: numpy
            docstring_section_style: list
            docstring_options: { warn_unknown_params: false, warn_missing_types: false }
            show_root_heading: true
            show_root_full_path: false
            show_bases: false
            show_labels: false
            show_source: false
            members_order: source
            heading_level: 3

validation:
  anchors: warn
  omitted_files: warn
