# Every default. Override with `--configfile my.yaml` or `--config key=value`; a file needs only
# the keys that it changes. Relative paths start at the folder that the command runs in.

data: null # a data set's folder, archive or sample sheet, or a list of them; null is the demo
av: null # artery/vein labels named after their photographs (RITE, HRF-AV), or a list
out: results
seed: 0 # of the training*/validation split, and of everything sampled
validation_share: 0.25
methods: [unary, local_crf, dense_crf, dense_crf_tuned, high_recall] # `network` may be added

preprocess:
  diameter: 540 # photographs are resampled to this FOV diameter, DRIVE's own
  background_window: 25
  # Divide by the background, which evens out vignetting. The paper only subtracts it, so null
  # is false for DRIVE and the demo, and true for other data.
  relative: null

families: # modules of vesseltrace.features.families, or `network`
  - gabor
  - line
  - sinthanayothin
  - saleh
  - multiscale_line
  - ridge
  - matched
  - frangi
  - marin
  - zana
  - gradient
  - entropy
  - intensity

learner:
  engine: grid # or pydensecrf
  inference: annealed # mean field that finds the labelling of least energy; or plain
  steps: 10 # of plain mean field
  solver: clarabel # of the QP; or cvxpy, which calls the same solver more slowly
  bias: 0.14 # the paper's constant B, whose value it doesn't give; see `make bench ARGS=constants`
  c: [1, 10, 100, 1000, 10000, 100000]
  tolerance: 0.001 # relative duality gap
  max_iterations: 150

selection:
  unary: null # a list of families fixes them; null selects forward
  pairwise: null
  min_gain: 0.01 # a family is added if it lowers the criterion by this share
  thinning: 3 # candidates learn from every third row and column; the chosen one from all pixels

tuning: # dense_crf_tuned, which has all `families` as its unary ones
  c: [1000, 10000, 100000]
  vessel_weights: [1, 1.5, 2, 3] # the loss of a missed vessel pixel
  position_bandwidths: [null, 15, 5] # null is the median rule
  normalisations: [symmetric, none]
  pairwise: [frangi, ridge, zana, saleh] # the bandwidth is chosen with the first
  zooms: [0.75, 1.25] # working sizes tried beside preprocess.diameter, as shares of it
  background_windows: [45, 65] # tried beside preprocess.background_window

high_recall:
  components: 12 # Gaussians a class
  samples: 60000 # pixels a class
  recall: 0.83 # that the merge must reach on the training images

network: # the target `network`
  # The model that training goes on from: `general`, a file, or null for random weights. Those
  # need about 16,000 steps, and are also taken where the model has learnt from this data set.
  start: general
  recipe:
    steps: 9000
    batch: 4
    patch: 192
    learning_rate: 0.0015
    other_cameras: 0.25 # the share of patches with strong augmentation
    narrow_fields: 0 # the share seen through a small aperture
    uneven_red: 0 # the share whose red varies from place to place, or is overexposed
    margin: 0.25 # of a patch, by which its centre stays inside the photograph
    kind_weight: 0.4 # of the loss for arteries and veins, against that for vessels
  validation_share: 0.15
  diameters: [760] # FOV diameters to train at
  views: 4 # mirrored copies averaged when it is applied: 1, 2 or 4
  coarse: # the network for arteries and veins; left out where `data` has no such labels
    recipe:
      steps: 1500
      batch: 3
      patch: 224
      learning_rate: 0.0003
      other_cameras: 0.8
      narrow_fields: 0.1
      uneven_red: 0.25
      margin: 0.393
      kind_weight: 1.5
    calibre: 8 # pixels across the main veins, in the view that it is given
    labelled_calibres: [6.2, 7.4, 8.8] # the same, measured on the labels, in its examples
    views: 4
    fine_views: 4 # of the fine network beside it
  crf_min_gain: 0.002 # in validation F1, for the CRF on top to be used

general: # the target `general`, which makes the shipped model
  data: null # a list; training and test images alike are trained on
  more_data: null # folders of photographs with any labels or none, for the coarse network
  validation: null # a data set from another camera; only its training half is read
  recipe:
    steps: 30000
    batch: 4
    patch: 192
    learning_rate: 0.003
    other_cameras: 0.8
    narrow_fields: 0
    uneven_red: 0
    margin: 0.25
    kind_weight: 0.4
  validation_share: 0.1
  diameters: [560, 740, 980]
  working_diameters: [540, 640, 760, 900, 1080] # tried on the validation images
  views: 2 # of the fine network on its own
  coarse: # the network for arteries and veins; left out where `data` has no such labels
    recipe: # its first training, on those labels, starting from the fine network
      steps: 1500
      batch: 3
      patch: 224
      learning_rate: 0.0015
      other_cameras: 0.8
      narrow_fields: 0.1
      uneven_red: 0
      margin: 0.393
      kind_weight: 1.5
    # Then each round labels up to this many photographs of each data set anew (null is all), and
    # trains on with these changes to the recipe.
    rounds:
      - { photographs: 60, steps: 2400, narrow_fields: 0.1, uneven_red: 0.5 }
      - { photographs: null, steps: 11000, narrow_fields: 0.25, uneven_red: 0.5 }
      - { photographs: null, steps: 16000, narrow_fields: 0.25, uneven_red: 0.5 }
    labelled_share: 0.35 # of a round's patches, from photographs with artery/vein labels
    calibre: 6.5
    labelled_calibres: [5, 6, 7.2]
    views: 1
    fine_views: 1

landmarks: # the target `landmarks`, which makes the network for the disc, fovea and side
  data: null # a list of folders, labelled or not; docs/quality.md has their layout
  rounds: [2500, 2500, 5500] # steps; each round adds what the one before was sure of
  batch: 16
  learning_rate: 0.004

analyze: # the target `analyze`
  photographs: null # files and folders
  model: general
  sheet: null
  lean: false # as `vesseltrace analyze --lean`
  shards: 8

demo:
  size: 224
  training: 6
  test: 4
