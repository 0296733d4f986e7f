raise ImportError(
    "Declarative Pipelines are not part of this release of Spark. Use line 4.1 or 4.2 of Firesteel."
)
