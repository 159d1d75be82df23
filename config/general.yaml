# How the shipped model is made: snakemake general --configfile config/general.yaml
av: data/HRF_AV
general:
  data: [data/HRF, data/CHASE_DB1]
  more_data: [data/ARIA, data/FIVES, data/IDRiD]
  validation: data/DRIVE
