onset_cohort:
  type: pandas.ParquetDataset
  filepath: ${_out}/04_feature/onset_generalization/cohort.parquet
  metadata: ${_feature}

onset_flow:
  type: pandas.ParquetDataset
  filepath: ${_out}/04_feature/onset_generalization/flow.parquet
  metadata: ${_feature}

onset_table_one:
  type: pandas.ParquetDataset
  filepath: ${_out}/04_feature/onset_generalization/table_one.parquet
  metadata: ${_feature}

onset_design:
  type: pickle.PickleDataset
  filepath: ${_out}/04_feature/onset_generalization/design.pkl
  metadata: ${_feature}

onset_features:
  type: pickle.PickleDataset
  filepath: ${_out}/05_model_input/onset_generalization/features.pkl
  metadata: ${_model_input}

onset_models:
  type: pickle.PickleDataset
  filepath: ${_out}/06_models/onset_generalization/models.pkl
  metadata: ${_models}

onset_pooled_models:
  type: pickle.PickleDataset
  filepath: ${_out}/06_models/onset_generalization/pooled_models.pkl
  metadata: ${_models}

onset_hourly_models:
  type: pickle.PickleDataset
  filepath: ${_out}/06_models/onset_generalization/hourly_models.pkl
  metadata: ${_models}

onset_evaluation:
  type: pickle.PickleDataset
  filepath: ${_out}/07_model_output/onset_generalization/evaluation.pkl
  metadata: ${_model_output}

onset_pooled_evaluation:
  type: pickle.PickleDataset
  filepath: ${_out}/07_model_output/onset_generalization/pooled_evaluation.pkl
  metadata: ${_model_output}

onset_ward_view:
  type: pickle.PickleDataset
  filepath: ${_out}/07_model_output/onset_generalization/ward_view.pkl
  metadata: ${_model_output}

onset_coefficients:
  type: pandas.ParquetDataset
  filepath: ${_out}/07_model_output/onset_generalization/coefficients.parquet
  metadata: ${_model_output}

onset_sign_changes:
  type: pandas.ParquetDataset
  filepath: ${_out}/07_model_output/onset_generalization/sign_changes.parquet
  metadata: ${_model_output}

onset_risk_curves:
  type: pandas.ParquetDataset
  filepath: ${_out}/07_model_output/onset_generalization/risk_curves.parquet
  metadata: ${_model_output}

onset_measurement_rates:
  type: pandas.ParquetDataset
  filepath: ${_out}/07_model_output/onset_generalization/measurement_rates.parquet
  metadata: ${_model_output}

onset_indicator_shares:
  type: pandas.ParquetDataset
  filepath: ${_out}/07_model_output/onset_generalization/indicator_shares.parquet
  metadata: ${_model_output}

onset_suspect_units:
  type: pandas.ParquetDataset
  filepath: ${_out}/07_model_output/onset_generalization/suspect_units.parquet
  metadata: ${_model_output}

onset_cohort_section:
  type: equipoise.runtime.datasets.FigureSectionDataset
  filepath: ${_out}/08_reporting/onset_generalization/cohort.json
  metadata: ${_reporting}

onset_transfer_section:
  type: equipoise.runtime.datasets.FigureSectionDataset
  filepath: ${_out}/08_reporting/onset_generalization/transfer.json
  metadata: ${_reporting}

onset_checks_section:
  type: equipoise.runtime.datasets.TableSectionDataset
  filepath: ${_out}/08_reporting/onset_generalization/checks.json
  metadata: ${_reporting}

onset_calibration_section:
  type: equipoise.runtime.datasets.FigureSectionDataset
  filepath: ${_out}/08_reporting/onset_generalization/calibration.json
  metadata: ${_reporting}

onset_ward_section:
  type: equipoise.runtime.datasets.TableSectionDataset
  filepath: ${_out}/08_reporting/onset_generalization/ward.json
  metadata: ${_reporting}

onset_learned_section:
  type: equipoise.runtime.datasets.TableSectionDataset
  filepath: ${_out}/08_reporting/onset_generalization/learned.json
  metadata: ${_reporting}

onset_habits_section:
  type: equipoise.runtime.datasets.FigureSectionDataset
  filepath: ${_out}/08_reporting/onset_generalization/habits.json
  metadata: ${_reporting}

onset_models_section:
  type: equipoise.runtime.datasets.TableSectionDataset
  filepath: ${_out}/08_reporting/onset_generalization/models.json
  metadata: ${_reporting}
