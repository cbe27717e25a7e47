data_engineering: {}
