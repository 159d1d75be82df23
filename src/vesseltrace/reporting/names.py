"""What the tables and figures call each method and column. CSV files keep the code names."""

METHODS = {
    "unary": ("Unary model", "Each pixel is judged by its own features, with no pairwise term."),
    "local_crf": (
        "Local CRF",
        "The dense CRF's features, with each pixel tied to four neighbours.",
    ),
    "dense_crf": (
        "Dense CRF",
        "Orlando & Blaschko's method: a conditional random field (CRF) that ties every pixel to "
        "every other, trained by a structured SVM, with features chosen by forward selection.",
    ),
    "paper_features": ("Dense CRF, paper's features", "The same, on the features that they chose."),
    "plain_mean_field": (
        "Dense CRF, plain mean field",
        "The dense CRF's features, trained and applied without annealing, so that inference "
        "misses the labelling of least energy.",
    ),
    "dense_crf_tuned": (
        "Dense CRF, tuned",
        "Not in the paper: it has all unary features, and the loss, the kernel, the working size, "
        "the background window and the operating point are chosen by F1.",
    ),
    "soares": ("Soares", "Gabor wavelets and Gaussian mixtures (Soares et al. 2006)."),
    "bankhead": ("Bankhead", "A threshold on isotropic wavelets (Bankhead et al. 2012)."),
    "high_recall": ("High recall", "De et al.'s segmenter, which merges Soares and Bankhead."),
    "network": ("Network", "Not in the papers: a U-Net that also tells arteries from veins."),
    "network_crf": ("Network with CRF", "The dense CRF on the network's output, if it helps."),
    "second_observer": ("Second observer", "A second person's labels, scored as a method is."),
    "reference": ("First observer", "The true vessel labels, given to the tracer as its masks."),
}
METHOD_COLUMNS = ("method", "masks", "search")
WORDS = {
    "se": "Se",
    "sp": "Sp",
    "f1": "F1",
    "mcc": "MCC",
    "auc": "AUC",
    "av": "A/V",
    "c": "C",
    "mb": "MB",
    "sha256": "SHA-256",
}
PHRASES = {
    "cl_dice": "clDice",
    "ci95_low": "95% interval from",
    "ci95_high": "to",
    "se_ci95_low": "95% interval from",
    "se_ci95_high": "to",
    "p_t_test": "p, t-test",
    "se_p_t_test": "p, t-test",
    "se_p_wilcoxon": "p, Wilcoxon",
    "p_wilcoxon": "p, Wilcoxon",
    "position_bandwidth": "θp",
}


def method_name(code: str) -> str:
    """Published methods already have theirs."""
    return METHODS[code][0] if code in METHODS else code


def column_title(code: str) -> str:
    """The heading for people of a column of a CSV file."""
    if code in PHRASES:
        return PHRASES[code]
    title = " ".join(WORDS.get(word, word) for word in code.split("_"))
    return title[:1].upper() + title[1:]
