admissions:
  type: pandas.ParquetDataset
  filepath: ${_out}/03_primary/admissions.parquet
  validator: {class: equipoise.sources.schemas.Admissions, "on": [save]}
  metadata: ${_primary}

stays:
  type: pandas.ParquetDataset
  filepath: ${_out}/03_primary/stays.parquet
  validator: {class: equipoise.sources.schemas.Stays, "on": [save]}
  metadata: ${_primary}

measurements:
  type: equipoise.runtime.datasets.EventsDataset
  filepath: ${_out}/03_primary/measurements.parquet
  validator: {class: equipoise.sources.schemas.Measurements, "on": [save]}
  metadata: ${_primary}

treatments:
  type: equipoise.runtime.datasets.EventsDataset
  filepath: ${_out}/03_primary/treatments.parquet
  validator: {class: equipoise.sources.schemas.Treatments, "on": [save]}
  metadata: ${_primary}

diagnoses:
  type: equipoise.runtime.datasets.EventsDataset
  filepath: ${_out}/03_primary/diagnoses.parquet
  validator: {class: equipoise.sources.schemas.Diagnoses, "on": [save]}
  metadata: ${_primary}

procedures:
  type: equipoise.runtime.datasets.EventsDataset
  filepath: ${_out}/03_primary/procedures.parquet
  validator: {class: equipoise.sources.schemas.Procedures, "on": [save]}
  metadata: ${_primary}

concept_profile:
  type: pandas.ParquetDataset
  filepath: ${_out}/03_primary/concept_profile.parquet
  metadata: ${_primary}

row_counts:
  type: pandas.ParquetDataset
  filepath: ${_out}/03_primary/row_counts.parquet
  metadata: ${_primary}

site_notes:
  type: pandas.ParquetDataset
  filepath: ${_out}/03_primary/site_notes.parquet
  metadata: ${_primary}

report_context:
  type: pickle.PickleDataset
  filepath: ${_out}/03_primary/report_context.pkl
  metadata: ${_primary}

sites_section:
  type: equipoise.runtime.datasets.TableSectionDataset
  filepath: ${_out}/08_reporting/data_engineering/sites.json
  metadata: ${_reporting}

patients_section:
  type: equipoise.runtime.datasets.TableSectionDataset
  filepath: ${_out}/08_reporting/data_engineering/patients.json
  metadata: ${_reporting}

concepts_section:
  type: equipoise.runtime.datasets.FigureSectionDataset
  filepath: ${_out}/08_reporting/data_engineering/concepts.json
  metadata: ${_reporting}
