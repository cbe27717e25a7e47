four_action_hours:
  type: pandas.ParquetDataset
  filepath: ${_out}/05_model_input/decision_regions/four_action_hours.parquet
  metadata: ${_model_input}

four_action_kernel:
  type: pickle.PickleDataset
  filepath: ${_out}/06_models/decision_regions/four_action_kernel.pkl
  metadata: ${_models}

raw_thresholds:
  type: pickle.PickleDataset
  filepath: ${_out}/06_models/decision_regions/raw_thresholds.pkl
  metadata: ${_models}

lstm_thresholds:
  type: pickle.PickleDataset
  filepath: ${_out}/06_models/decision_regions/lstm_thresholds.pkl
  metadata: ${_models}

four_action_thresholds:
  type: pickle.PickleDataset
  filepath: ${_out}/06_models/decision_regions/four_action_thresholds.pkl
  metadata: ${_models}

raw_points:
  type: pandas.ParquetDataset
  filepath: ${_out}/07_model_output/decision_regions/raw_points.parquet
  metadata: ${_model_output}

lstm_points:
  type: pandas.ParquetDataset
  filepath: ${_out}/07_model_output/decision_regions/lstm_points.parquet
  metadata: ${_model_output}

four_action_points:
  type: pandas.ParquetDataset
  filepath: ${_out}/07_model_output/decision_regions/four_action_points.parquet
  metadata: ${_model_output}

raw_sweep:
  type: pickle.PickleDataset
  filepath: ${_out}/07_model_output/decision_regions/raw_sweep.pkl
  metadata: ${_model_output}

lstm_sweep:
  type: pickle.PickleDataset
  filepath: ${_out}/07_model_output/decision_regions/lstm_sweep.pkl
  metadata: ${_model_output}

raw_regions:
  type: pandas.ParquetDataset
  filepath: ${_out}/07_model_output/decision_regions/raw_regions.parquet
  metadata: ${_model_output}

lstm_regions:
  type: pandas.ParquetDataset
  filepath: ${_out}/07_model_output/decision_regions/lstm_regions.parquet
  metadata: ${_model_output}

audit_scores:
  type: pandas.ParquetDataset
  filepath: ${_out}/07_model_output/decision_regions/audit_scores.parquet
  metadata: ${_model_output}

raw_cards:
  type: pickle.PickleDataset
  filepath: ${_out}/07_model_output/decision_regions/raw_cards.pkl
  metadata: ${_model_output}

lstm_cards:
  type: pickle.PickleDataset
  filepath: ${_out}/07_model_output/decision_regions/lstm_cards.pkl
  metadata: ${_model_output}

decision_points:
  type: pandas.ParquetDataset
  filepath: ${_out}/07_model_output/decision_points.parquet
  metadata: ${_model_output}

four_action_decision_points:
  type: pandas.ParquetDataset
  filepath: ${_out}/07_model_output/four_action_decision_points.parquet
  metadata: ${_model_output}

decision_points_section:
  type: equipoise.runtime.datasets.FigureSectionDataset
  filepath: ${_out}/08_reporting/decision_regions/points.json
  metadata: ${_reporting}

robustness_section:
  type: equipoise.runtime.datasets.TableSectionDataset
  filepath: ${_out}/08_reporting/decision_regions/robustness.json
  metadata: ${_reporting}

region_cards_section:
  type: equipoise.runtime.datasets.TableSectionDataset
  filepath: ${_out}/08_reporting/decision_regions/regions.json
  metadata: ${_reporting}

region_profiles_section:
  type: equipoise.runtime.datasets.FigureSectionDataset
  filepath: ${_out}/08_reporting/decision_regions/profiles.json
  metadata: ${_reporting}

decision_subgroups_section:
  type: equipoise.runtime.datasets.FigureSectionDataset
  filepath: ${_out}/08_reporting/decision_regions/subgroups.json
  metadata: ${_reporting}

four_action_section:
  type: equipoise.runtime.datasets.TableSectionDataset
  filepath: ${_out}/08_reporting/decision_regions/four_actions.json
  metadata: ${_reporting}
