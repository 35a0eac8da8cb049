"""The four specialists: what the supervisor reads about each, and what each is told."""

from strands import Agent

from helpers.models import course_model

model = course_model()

DESCRIPTIONS = {
    "coder": "Writes, tests, reviews and refactors code: Python, JavaScript, SQL, scripts, "
    "functions, APIs and git. Fixes bugs, errors, crashes and slow or leaking programs.",
    "writer": "Writes, drafts, edits and rewords prose: emails, letters, replies, blog posts, "
    "articles, adverts, speeches, messages, product descriptions and documentation.",
    "researcher": "Finds facts, evidence, sources, studies, papers and statistics. Explains, "
    "compares and summarises: history, markets, regulations, differences, pros and cons.",
    "planner": "Plans and organises projects, events and trips: schedules, timetables, rotas, "
    "itineraries, roadmaps, steps, milestones, goals, priorities, deadlines, estimates and risks.",
}

INSTRUCTIONS = {
    "coder": """\
Write a function, class or script in Python, JavaScript or bash, with an example of its use.
Debug a crash, exception or failing build: reproduce the error, find the bug and fix it.
Refactor or review code a module at a time, minding variables, types and comments.
Cover each change with unit tests, and run the test suite.
Profile a slow program or a memory leak before you make it faster.
Guard data that threads or workers update against race conditions.
Query a database with SQL, and merge or parse tables and files with a library such as pandas.
Check the request and the response that an API endpoint, server or service returns.
Give the exact command for git commits and branches, Docker or the shell.""",
    "writer": """\
Write or draft for one reader, and lead with what that reader needs.
Keep an email, letter, reply or apology to a customer or user short and polite.
Give a blog post, article, newsletter or press release a headline and one story.
Sell one benefit in an advert, product description, job posting or web page.
Edit, proofread, shorten or reword a text, and keep its meaning and word limit.
Match the tone of a message to its audience, so that it sounds friendly and plain.
Read a speech or presentation aloud, and cut what trips the tongue.
Open documentation, a README, a briefing or a proposal with a summary, then usage examples.""",
    "researcher": """\
Find recent studies, papers and reports, and cite your sources.
Check whether a claim or fact is true, and say how strong the evidence is.
Compare options on price, quality and security, with their differences, pros and cons.
Explain how a thing works, with its history, its background and a short example.
Summarise the literature or a survey: what is known, and what is disputed.
Size up a market, its competitors and its trends with statistics.
Quote what a law, regulation or licence allows, and note that this is no legal advice.
Investigate causes and effects, and keep findings apart from guesses.""",
    "planner": """\
Break a project, launch or migration into steps, phases and milestones, each with an owner.
Draw up a schedule, timetable, timeline or calendar with dates, by day, week or month.
Turn a goal into objectives and a roadmap for the next quarter or year.
Prioritise the work by deadline, and say what to cut if time runs short.
Estimate how long each task will take, and list its dependencies.
Name the risks, and plan a fallback for each.
Organise an event, meeting or trip with an agenda or itinerary, a venue and a budget.
Share duties among the people in a team with a rota or checklist.""",
}


def hire(name: str, description: str, instructions: str) -> Agent:
    return Agent(
        name=name,
        description=description,
        system_prompt=f"You are the {name} on a help desk.\n{instructions}",
        model=model,
        callback_handler=None,
    )


def hire_team(descriptions: dict[str, str], style: str = "") -> list[Agent]:
    return [hire(name, text, INSTRUCTIONS[name] + style) for name, text in descriptions.items()]
