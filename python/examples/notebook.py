# %% [markdown]
# # When does 1848 happen, and what makes Hungary break away?
# Run this from portent's folder, as a script or cell by cell. It needs pandas and matplotlib.

# %%
import matplotlib.pyplot as plt
import pandas as pd

import portent

scenario = portent.Scenario("scenarios/1848.toml")
events = pd.DataFrame(scenario.odds(2000).events).dropna(subset="first_median").sort_values("first_median")
print(events[["id", "chance", "first_median"]].to_string(index=False))

# %% The same campaigns, as one mean time changes.
sweep = pd.DataFrame(scenario.sweep({"hungaryBreaksAway.months": "2..48"}, campaigns=500).events)
curve = sweep[sweep["id"] == "hungaryBreaksAway"]

# %%
figure, (timeline, response) = plt.subplots(1, 2, figsize=(12, 9), width_ratios=[3, 2], layout="constrained")
timeline.hlines(events["title"], events["first_p10"], events["first_p90"], color="lightsteelblue", linewidth=4)
timeline.scatter(events["first_median"], events["title"], s=60 * events["chance"], zorder=2)
timeline.set(title="When each event first comes, in eight campaigns of ten", xlabel="Year")
timeline.invert_yaxis()
response.fill_between(curve["x"], curve["chance_low"], curve["chance_high"], color="lightsteelblue")
response.plot(curve["x"], curve["chance"], marker="o")
response.set(title="Hungary breaks away", xlabel="Its mean time, in months", ylabel="Chance", ylim=(0, 1))
figure.savefig("1848.png")
