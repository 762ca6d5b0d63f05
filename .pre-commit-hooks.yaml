- id: eefsym
  name: eefsym
  description: Check the displayed mathematics of LaTeX files, and fail on slips.
  entry: eefsym verify --fail-on slips
  language: python
  files: \.tex$
  require_serial: true
