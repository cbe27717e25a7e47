regimen_cohort:
  type: pickle.PickleDataset
  filepath: ${_out}/04_feature/treatment_variation/regimen_cohort.pkl
  metadata: ${_feature}

patient_variables:
  type: pickle.PickleDataset
  filepath: ${_out}/04_feature/treatment_variation/patient_variables.pkl
  metadata: ${_feature}

treatment_vectors:
  type: pickle.PickleDataset
  filepath: ${_out}/05_model_input/treatment_variation/treatment_vectors.pkl
  metadata: ${_model_input}

variable_pools:
  type: pickle.PickleDataset
  filepath: ${_out}/05_model_input/treatment_variation/variable_pools.pkl
  metadata: ${_model_input}

regimen_tree:
  type: pickle.PickleDataset
  filepath: ${_out}/06_models/treatment_variation/regimen_tree.pkl
  metadata: ${_models}

k_means_curve:
  type: pandas.ParquetDataset
  filepath: ${_out}/06_models/treatment_variation/k_means_curve.parquet
  metadata: ${_models}

group_stability:
  type: pandas.ParquetDataset
  filepath: ${_out}/06_models/treatment_variation/group_stability.parquet
  metadata: ${_models}

group_labels:
  type: pickle.PickleDataset
  filepath: ${_out}/06_models/treatment_variation/group_labels.pkl
  metadata: ${_models}

regimen_levels:
  type: pickle.PickleDataset
  filepath: ${_out}/06_models/treatment_variation/regimen_levels.pkl
  metadata: ${_models}

multinomial_models:
  type: pickle.PickleDataset
  filepath: ${_out}/06_models/treatment_variation/multinomial_models.pkl
  metadata: ${_models}

treatment_groups:
  type: pandas.ParquetDataset
  filepath: ${_out}/07_model_output/treatment_groups.parquet
  metadata: ${_model_output}

clustering_methods:
  type: pickle.PickleDataset
  filepath: ${_out}/07_model_output/treatment_variation/clustering_methods.pkl
  metadata: ${_model_output}

univariate_tests:
  type: pandas.ParquetDataset
  filepath: ${_out}/07_model_output/treatment_variation/univariate_tests.parquet
  metadata: ${_model_output}

lab_profiles:
  type: pandas.ParquetDataset
  filepath: ${_out}/07_model_output/treatment_variation/lab_profiles.parquet
  metadata: ${_model_output}

held_out_pool_scores:
  type: pandas.ParquetDataset
  filepath: ${_out}/07_model_output/treatment_variation/held_out_pool_scores.parquet
  metadata: ${_model_output}

regimen_factors:
  type: pickle.PickleDataset
  filepath: ${_out}/07_model_output/treatment_variation/regimen_factors.pkl
  metadata: ${_model_output}

regimen_prognosis:
  type: pandas.ParquetDataset
  filepath: ${_out}/07_model_output/treatment_variation/regimen_prognosis.parquet
  metadata: ${_model_output}

regimens_by_site:
  type: pandas.ParquetDataset
  filepath: ${_out}/07_model_output/treatment_variation/regimens_by_site.parquet
  metadata: ${_model_output}

level_measures:
  type: pandas.ParquetDataset
  filepath: ${_out}/07_model_output/treatment_variation/level_measures.parquet
  metadata: ${_model_output}

regimen_cohort_section:
  type: equipoise.runtime.datasets.FigureSectionDataset
  filepath: ${_out}/08_reporting/treatment_variation/cohort.json
  metadata: ${_reporting}

regimen_groups_section:
  type: equipoise.runtime.datasets.FigureSectionDataset
  filepath: ${_out}/08_reporting/treatment_variation/groups.json
  metadata: ${_reporting}

regimen_clustering_section:
  type: equipoise.runtime.datasets.FigureSectionDataset
  filepath: ${_out}/08_reporting/treatment_variation/clustering.json
  metadata: ${_reporting}

regimen_variables_section:
  type: equipoise.runtime.datasets.TableSectionDataset
  filepath: ${_out}/08_reporting/treatment_variation/variables.json
  metadata: ${_reporting}

regimen_factors_section:
  type: equipoise.runtime.datasets.TableSectionDataset
  filepath: ${_out}/08_reporting/treatment_variation/factors.json
  metadata: ${_reporting}

regimen_prognosis_section:
  type: equipoise.runtime.datasets.TableSectionDataset
  filepath: ${_out}/08_reporting/treatment_variation/prognosis.json
  metadata: ${_reporting}

regimen_levels_section:
  type: equipoise.runtime.datasets.FigureSectionDataset
  filepath: ${_out}/08_reporting/treatment_variation/levels.json
  metadata: ${_reporting}

regimen_sites_section:
  type: equipoise.runtime.datasets.FigureSectionDataset
  filepath: ${_out}/08_reporting/treatment_variation/sites.json
  metadata: ${_reporting}
