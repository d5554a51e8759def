"""The one way from files to a night: `scan`, `survey`, `classify` and `count`.

The workers, the commands, training and `classifier.analyze` all call these stages. The stages know
nothing of where files and results are kept, so each caller does its own loading and saving.
"""
