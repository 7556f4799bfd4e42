"""How far two labellers agree, on the sentences of `labels/second-labeller.csv`.

Usage: python training/judge/agreement.py
"""

from sklearn.metrics import cohen_kappa_score

import labels


def main() -> None:
    second = labels.read(labels.FOLDER / "second-labeller.csv")
    both = labels.ratings().merge(second, on=["sense", "sentence"], suffixes=("", "_again"))
    print(f"{len(both)} sentences")
    for scale in ("typicality", "naturalness"):
        first, again = both[scale].replace("", None).astype(float), both[f"{scale}_again"].astype(float)
        print(f"{scale}: Spearman {first.corr(again, method='spearman'):.2f}")
    first, again = both["sense_read"] == both["sense"], both["sense_read_again"] == both["sense"]
    print(f"right sense: {(first == again).mean():.0%} the same, kappa {cohen_kappa_score(first, again):.2f}")


if __name__ == "__main__":
    main()
