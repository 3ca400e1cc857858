"""Uploading a table, previewing it and importing it."""

from fastapi import APIRouter, UploadFile

from paremia.engine.importing import ImportReport
from paremia.progress import Progress
from paremia.web import answers, requests
from paremia.web.previews import preview
from paremia.web.workbench import Bench

router = APIRouter(tags=["imports"])


@router.post("/uploads", status_code=201)
def upload_file(bench: Bench, file: UploadFile) -> answers.Upload:
    """Hold a file, to be previewed and imported."""
    return answers.Upload.model_validate(bench.uploads.add(file.filename or "", file.file))


@router.post("/uploads/{id}/preview")
def preview_upload(bench: Bench, id: str, asked: requests.Layout) -> answers.Preview:
    """What each column would become, with samples. Nothing is stored."""
    upload = bench.uploads[id]
    with upload.reading() as path:
        return preview(path, asked)


@router.post("/imports", status_code=202)
def start_import(bench: Bench, asked: requests.Import) -> answers.ImportJob:
    """Import an upload in the background, all or nothing. Searches and verdicts go on meanwhile."""
    upload = bench.uploads[asked.upload]

    def work(progress: Progress) -> ImportReport:
        with upload.reading() as path:
            return bench.ingest(path, asked.model_dump(exclude={"upload"}), progress)

    return answers.ImportJob.model_validate(bench.imports.start(work))


@router.get("/imports/{id}")
def follow_import(bench: Bench, id: str) -> answers.ImportJob:
    """How far an import is and, once it is done, its report."""
    return answers.ImportJob.model_validate(bench.imports[id])


@router.post("/imports/{id}/cancel", status_code=202)
def cancel_import(bench: Bench, id: str) -> answers.ImportJob:
    """Stop an import, unless all its rows have been read. Its state then says which happened."""
    bench.imports[id].cancel()
    return follow_import(bench, id)
