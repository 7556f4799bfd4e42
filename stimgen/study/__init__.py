"""From stimuli to analysed ratings: review, lists, exporters, result readers, analysis and plots."""
