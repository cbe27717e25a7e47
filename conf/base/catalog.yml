# Layers as Kedro-Viz shows them. Patient-level data is never previewed.
_intermediate: {kedro-viz: {layer: intermediate, preview: false}}
_primary: {kedro-viz: {layer: primary, preview: false}}
_feature: {kedro-viz: {layer: feature, preview: false}}
_model_input: {kedro-viz: {layer: model_input, preview: false}}
_models: {kedro-viz: {layer: models, preview: false}}
_model_output: {kedro-viz: {layer: model_output, preview: false}}
_reporting: {kedro-viz: {layer: reporting}}

_out: ${parameter:output_dir}

hospital_records:
  type: equipoise.runtime.datasets.HospitalRecordsDataset
  path: ${parameter:input_dir}
  input_dir: ${parameter:input_dir}
  settings: ${parameter:data_engineering}
  credentials: databases
  scratch:
    path: ${_out}/02_intermediate/equipoise_scratch
  simulated:
    path: ${_out}/02_intermediate/simulated_hospitals
    settings: ${parameter:simulation}
    seed: ${parameter:seed}
  metadata: {kedro-viz: {layer: raw, preview: false}}
