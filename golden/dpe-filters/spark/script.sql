-- Reads one table per source object, and leaves one temporary view per target.
-- The conversions below rest on these two settings.
set spark.sql.ansi.enabled = false;
set spark.sql.session.timeZone = UTC;

create or replace temporary view `Gifts` as
select
  `Id__c` as `Id`,
  `Donor__c` as `Donor`,
  `Amount__c` as `Amount`,
  `Status__c` as `Status`,
  `Day__c` as `Day`
from `Gift__dll`;

create or replace temporary view `Plain` as
select *
from `Gifts`
where `Status` = 'Paid' and `Amount` > 20;

create or replace temporary view `Plain_Marked` as
select
  *,
  'Plain' as `Kept_By`
from `Plain`;

create or replace temporary view `Orderings` as
select *
from `Gifts`
where (`Amount` < 0 or `Amount` >= 100.5 or `Amount` <= 7) and `Day` is not null;

create or replace temporary view `Orderings_Marked` as
select
  *,
  'Orderings' as `Kept_By`
from `Orderings`;

create or replace temporary view `Words` as
select *
from `Gifts`
where startswith(`Status`, 'Ple') or contains(`Status`, 'in') or `Status` in ('Refunded', 'paid') or `Donor` is null;

create or replace temporary view `Words_Marked` as
select
  *,
  'Words' as `Kept_By`
from `Words`;

create or replace temporary view `Negations` as
select *
from `Gifts`
where `Status` != 'Paid' and not contains(`Status`, 'fund') and `Donor` not in ('D3', 'D4');

create or replace temporary view `Negations_Marked` as
select
  *,
  'Negations' as `Kept_By`
from `Negations`;

create or replace temporary view `Others` as
select *
from `Gifts`
where endswith(`Status`, 'part') or `Day` < to_date('2024-02-29');

create or replace temporary view `Others_Marked` as
select
  *,
  'Others' as `Kept_By`
from `Others`;

create or replace temporary view `All` as
select
  `Id`,
  `Donor`,
  `Amount`,
  `Status`,
  `Day`,
  `Kept_By`
from `Plain_Marked`
union all
select
  `Id`,
  `Donor`,
  `Amount`,
  `Status`,
  `Day`,
  `Kept_By`
from `Orderings_Marked`
union all
select
  `Id`,
  `Donor`,
  `Amount`,
  `Status`,
  `Day`,
  `Kept_By`
from `Words_Marked`
union all
select
  `Id`,
  `Donor`,
  `Amount`,
  `Status`,
  `Day`,
  `Kept_By`
from `Negations_Marked`
union all
select
  `Id`,
  `Donor`,
  `Amount`,
  `Status`,
  `Day`,
  `Kept_By`
from `Others_Marked`;

create or replace temporary view `Result__dll` as
select
  `Id` as `Id__c`,
  `Kept_By` as `Kept_By__c`
from `All`;
