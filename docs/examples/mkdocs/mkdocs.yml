# Copy Ringside's folder to docs/ringside.
site_name: Ringside in MkDocs
# Instant navigation needs the site's address.
site_url: !ENV [SITE_URL, "http://127.0.0.1:8000/"]
extra_javascript:
  - ringside/ringside.js
markdown_extensions:
  - pymdownx.superfences
theme:
  name: material
  font: false
  features:
    - navigation.instant
    - navigation.footer
  palette:
    - scheme: default
      toggle: { icon: material/brightness-7, name: Switch to dark mode }
    - scheme: slate
      toggle: { icon: material/brightness-4, name: Switch to light mode }
