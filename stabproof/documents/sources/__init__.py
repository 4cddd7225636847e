"""Where a document's text comes from, and what it may read.

projects    files on disk and editors' buffers, confined to the document's project
archives    a paper as Overleaf or arXiv gives it, held in memory
"""

from stabproof.documents.sources.archives import is_archive
from stabproof.documents.sources.projects import Project, Sources, archive_of, project_folders

__all__ = ["Project", "Sources", "archive_of", "is_archive", "project_folders"]
