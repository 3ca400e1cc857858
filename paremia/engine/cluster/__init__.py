"""Training, importing, matching and searching on Dask. Dask itself loads only when `workers.Workers` is made."""
