studied_treatment:
  type: pickle.PickleDataset
  filepath: ${_out}/04_feature/representation/studied_treatment.pkl
  metadata: ${_feature}

second_treatment:
  type: pickle.PickleDataset
  filepath: ${_out}/04_feature/representation/second_treatment.pkl
  metadata: ${_feature}

decision_cohort:
  type: pandas.ParquetDataset
  filepath: ${_out}/04_feature/representation/decision_cohort.parquet
  metadata: ${_feature}

decision_flow:
  type: pandas.ParquetDataset
  filepath: ${_out}/04_feature/representation/decision_flow.parquet
  metadata: ${_feature}

hourly_states:
  type: pandas.ParquetDataset
  filepath: ${_out}/04_feature/representation/hourly_states.parquet
  metadata: ${_feature}

studied_hours:
  type: pandas.ParquetDataset
  filepath: ${_out}/04_feature/representation/studied_hours.parquet
  metadata: ${_feature}

hour_flow:
  type: pandas.ParquetDataset
  filepath: ${_out}/04_feature/representation/hour_flow.parquet
  metadata: ${_feature}

raw_vectors:
  type: pickle.PickleDataset
  filepath: ${_out}/05_model_input/representation/raw_vectors.pkl
  metadata: ${_model_input}

lstm_network:
  type: pickle.PickleDataset
  filepath: ${_out}/06_models/representation/lstm_network.pkl
  metadata: ${_models}

lstm_vectors:
  type: pickle.PickleDataset
  filepath: ${_out}/06_models/representation/lstm_vectors.pkl
  metadata: ${_models}

raw_kernel:
  type: pickle.PickleDataset
  filepath: ${_out}/06_models/representation/raw_kernel.pkl
  metadata: ${_models}

lstm_kernel:
  type: pickle.PickleDataset
  filepath: ${_out}/06_models/representation/lstm_kernel.pkl
  metadata: ${_models}

decision_cohort_section:
  type: equipoise.runtime.datasets.FigureSectionDataset
  filepath: ${_out}/08_reporting/representation/cohort.json
  metadata: ${_reporting}

studied_hours_section:
  type: equipoise.runtime.datasets.TableSectionDataset
  filepath: ${_out}/08_reporting/representation/hours.json
  metadata: ${_reporting}

classifier_section:
  type: equipoise.runtime.datasets.FigureSectionDataset
  filepath: ${_out}/08_reporting/representation/classifiers.json
  metadata: ${_reporting}
