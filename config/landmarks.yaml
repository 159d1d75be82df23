# How the shipped landmark network is made: snakemake landmarks --configfile config/landmarks.yaml
landmarks:
  data: [data/IDRiD/outlined, data/IDRiD/marked, data/ARIA, data/FIVES, data/HRF, data/CHASE_DB1]
