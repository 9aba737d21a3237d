# Copy Ringside's folder to _static/ringside.
project = "Ringside in Sphinx"
html_theme = "furo"
html_static_path = ["_static"]
html_js_files = ["ringside/ringside.js"]
